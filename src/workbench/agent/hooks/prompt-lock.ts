/** Who answers a prompt. Without it, OpenCode would switch the session to its default agent and model. */
export interface Voice {
  agent: string;
  model?: { providerID: string; modelID: string };
}

/** The one call of a plugin's client that makes a model speak. */
export interface PromptingClient {
  session: {
    promptAsync(request: {
      path: { id: string };
      body: Voice & { parts: { type: "text"; text: string }[] };
      throwOnError: true;
    }): Promise<unknown>;
  };
}

/** The right to send one prompt to a session. */
export interface Reservation {
  isHeld(): boolean;
  /** False if the reservation was lost, and nothing was sent. */
  send(text: string, voice: Voice): Promise<boolean>;
  /** Gives it up, unless a prompt was sent: then it lasts until the session has taken that prompt. */
  release(): void;
}

/** Every prompt that a hook injects goes through here, so that two hooks, or two idle events, cannot both send one. */
export class PromptLock {
  readonly #holders = new Map<string, symbol>();

  constructor(private readonly client: PromptingClient) {}

  /** Undefined while another reservation is held for the session. */
  reserve(sessionID: string): Reservation | undefined {
    if (this.#holders.has(sessionID)) return undefined;
    const holder = Symbol();
    this.#holders.set(sessionID, holder);
    const isHeld = () => this.#holders.get(sessionID) === holder;
    let isSent = false;
    return {
      isHeld,
      send: async (text, voice) => {
        if (!isHeld() || isSent) return false;
        isSent = true;
        const body = { ...voice, parts: [{ type: "text" as const, text }] };
        await this.client.session.promptAsync({ path: { id: sessionID }, body, throwOnError: true }).catch((error) => {
          isSent = false;
          throw error;
        });
        return true;
      },
      release: () => {
        if (isHeld() && !isSent) this.#holders.delete(sessionID);
      },
    };
  }

  /** Ends a reservation, because the session has got a message or become busy. */
  cancel(sessionID: string): void {
    this.#holders.delete(sessionID);
  }
}
