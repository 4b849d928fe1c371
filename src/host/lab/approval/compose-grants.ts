import { realPathOf } from "../../system/real-path.ts";
import type { ComposeFile, Service } from "../compose/compose-file.ts";
import { mountOf } from "../compose/container-options.ts";
import type { Exposure } from "./exposure.ts";
import { type Grant, keyOf, quoted } from "./grant.ts";

/** Read-only mounts here cover something, such as the host's resolvers or a part of the workspace. */
const COVERING = /^\/(etc|workspace|home\/lab)\//;

/** Every setting of every service counts, as it was typed: most of them can break the seal in one direction. */
export function composeGrants(compose: ComposeFile, exposure: Exposure): Grant[] {
  const file = compose.file;
  const grant = (text: string): Grant => ({ key: keyOf(text), text, file });
  const ofServices = Object.entries(compose.services).flatMap(([name, { volumes, extends: _, ...settings }]) => [
    ...Object.entries(settings).flatMap(([key, value]) =>
      key === "devices"
        ? settings.devices.map((device) => grant(`The ${name} container gets the device ${device}.`))
        : grant(`The ${name} container has ${key}: ${quoted(value)}.`),
    ),
    ...volumes.flatMap((volume) => mountGrants(compose, name, volume, exposure)),
  ]);
  const ofVariables = Object.entries(compose.saved).map(([name, value]) => ({
    ...grant(`compose.yaml gets ${name}=${quoted(value)} from .env.`),
    file: compose.envFile,
  }));
  return [...ofServices, ...ofVariables];
}

function mountGrants(
  compose: ComposeFile,
  name: string,
  volume: Service["volumes"][number],
  exposure: Exposure,
): Grant[] {
  const file = compose.file;
  const { source, target, writable } = mountOf(compose, name, volume, {});
  // airlab's own variables get their values when a lab starts.
  const isAirlabs = source.includes("/$AIRLAB_");
  const can = `The ${name} container can ${writable ? "read and write" : "read"}`;
  const grants: Grant[] = [
    { key: keyOf(name, volume), text: `${can} ${source.replace("/$AIRLAB_", "$AIRLAB_")}, as ${target}.`, file },
  ];
  if (!writable && COVERING.test(target)) {
    const text = `The ${name} container no longer has a read-only mount over ${target}.`;
    grants.push({ key: keyOf(name, target), text, file, isLimit: true });
  }
  if (!isAirlabs && exposure.ofLinks(source).length > 0) {
    const text = `${can} ${realPathOf(source)}, where a link leads from ${source}.`;
    grants.push({ key: keyOf(text), text, file: source });
  }
  return grants;
}
