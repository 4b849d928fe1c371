import { formatSbom } from "../../src/host/transfer/bundle/sbom/format.ts";

/** The SBOM of a lab that has nothing but `facts`. */
export function sbomOf(facts) {
  const debian = { licences: new Map(), sources: new Map() };
  const nothing = { lock: { sets: {} }, build: { images: {} }, licences: new Map(), goPrograms: [], libraries: [] };
  return JSON.parse(formatSbom({ ...nothing, debian, ...facts }));
}

export const noteOf = ({ properties = [] }, name) => properties.find((each) => each.name === `airlab:${name}`)?.value;

/** The entries that neither name a licence and its source, nor say why they do not. */
export function unexplained({ metadata, components }) {
  const isNamed = ({ license }) => !/^(NOASSERTION$|See )/.test(license?.name ?? "");
  const isFine = (each) =>
    each.licenses?.length > 0 && noteOf(each, each.licenses.every(isNamed) ? "licence-source" : "licence-unknown");
  return [metadata.component, ...components].filter((each) => !isFine(each)).map(({ name }) => name);
}
