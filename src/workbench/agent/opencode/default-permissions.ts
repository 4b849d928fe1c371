import { join } from "node:path";
import * as z from "zod";
import type { Permissions } from "../../../shared/policy/permissions.ts";
import { permissionsSchema } from "../../../shared/policy/permissions.ts";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";

const schema = z.strictObject({ format: z.literal("1"), permissions: permissionsSchema });

export async function loadDefaultPermissions(policyDir: string): Promise<Permissions> {
  return (await readYamlFile(join(policyDir, "permissions.yaml"), schema)).permissions;
}
