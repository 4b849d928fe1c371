import * as z from "zod";

/** The layer of a model that holds its makers' Jinja template. Ollama passes it over, and the gateway renders it. */
export const OWN_TEMPLATE_TYPE = "application/vnd.airlab.chat-template+json";

export const ownTemplateSchema = z.object({
  format: z.literal(1),
  jinja: z.string(),
  /** What the template's `bos_token` and `eos_token` stand for. */
  bos: z.string(),
  eos: z.string(),
  /** Ollama puts `bos` before every prompt itself, so the template's own must go. */
  addsBos: z.boolean(),
});
export type OwnTemplate = z.output<typeof ownTemplateSchema>;
