/** Where the ollama container has the relay's folder. It is empty in a lab with no outside server. */
export const RELAY_MOUNT = "/run/relay";
export const SOCKET_NAME = "relay.sock";
/** A file beside the socket, which tells the container to send requests there and to leave Ollama stopped. */
export const IN_USE_NAME = "in-use";
