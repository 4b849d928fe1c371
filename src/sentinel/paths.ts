/** In the sentinel's own tmpfs, which no other container can reach. */
export const RUN_FOLDER = "/run/sentinel";
export const CONTROL_SOCKET = `${RUN_FOLDER}/control`;
export const READY_FILE = `${RUN_FOLDER}/ready`;
export const RULES_FILE = `${RUN_FOLDER}/rules.nft`;
