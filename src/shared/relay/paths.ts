/** Where the ollama container has the relay's folder. It is empty in a lab with no outside server. */
export const RELAY_MOUNT = "/run/relay";
export const SOCKET_NAME = "relay.sock";
/** Where the bridge puts the socket, in a container that cannot use the mounted one. */
export const BRIDGED_SOCKET = "/tmp/relay.sock";
/** A file beside the socket. The container then leaves Ollama stopped, and speaks the API that the file names. */
export const IN_USE_NAME = "in-use";
