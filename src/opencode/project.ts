/** Sentences on what the lab ignores in the OpenCode settings of the project in `dir`. */
export async function ignoredInProject(_dir: string): Promise<string[]> {
  return [];
}
