/** How Ollama lays out a conversation for a model, and finds the tool calls in its answer. */
export interface ChatFormat {
  /** What only this format's Jinja template has. Ollama cannot run the Jinja itself. */
  signs: RegExp[];
  /** The name of a renderer and parser that Ollama has built in. */
  builtIn?: string;
  /** The architectures that the built-in one was made for. Any other only looks alike, and gets its own template too. */
  madeFor?: string[];
  /** Otherwise, an Ollama template. */
  template?: string;
  stop?: string[];
}

const CHATML = /<\|im_start\|>/;
const CHATML_STOP = ["<|im_start|>", "<|im_end|>"];
const QWEN3_VL = ["qwen3vl", "qwen3vlmoe"];

const LLAMA3 = `{{- if or .System .Tools }}<|start_header_id|>system<|end_header_id|>

{{ .System }}
{{- if .Tools }}

To call one of these functions, answer with only {"name": function name, "parameters": its arguments as an object}.
{{ range .Tools }}
{{ json . }}
{{- end }}
{{- end }}<|eot_id|>
{{- end }}
{{- range .Messages }}
{{- if ne .Role "system" }}<|start_header_id|>{{ if eq .Role "tool" }}ipython{{ else }}{{ .Role }}{{ end }}<|end_header_id|>

{{ .Content }}
{{- if .ToolCalls }}{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "parameters": {{ .Function.Arguments }}}{{ end }}
{{- end }}<|eot_id|>
{{- end }}
{{- end }}<|start_header_id|>assistant<|end_header_id|>

`;

const MISTRAL = `{{- if .System }}[SYSTEM_PROMPT]{{ .System }}[/SYSTEM_PROMPT]{{ end }}
{{- if .Tools }}[AVAILABLE_TOOLS]{{ json .Tools }}[/AVAILABLE_TOOLS]{{ end }}
{{- range .Messages }}
{{- if eq .Role "user" }}[INST]{{ .Content }}[/INST]
{{- else if eq .Role "tool" }}[TOOL_RESULTS]{{ .Content }}[/TOOL_RESULTS]
{{- else if eq .Role "assistant" }}{{ .Content }}
{{- if .ToolCalls }}{{ range .ToolCalls }}[TOOL_CALLS]{{ .Function.Name }}[ARGS]{{ .Function.Arguments }}{{ end }}{{ end }}</s>
{{- end }}
{{- end }}`;

const GEMMA = `{{- if or .System .Tools }}<start_of_turn>user
{{ .System }}
{{- if .Tools }}

To call one of these functions, write <tool_call>{"name": function name, "arguments": an object}</tool_call>.
{{ range .Tools }}
{{ json . }}
{{- end }}
{{- end }}<end_of_turn>
{{ end }}
{{- range .Messages }}
{{- if ne .Role "system" }}<start_of_turn>{{ if eq .Role "assistant" }}model{{ else }}user{{ end }}
{{ if eq .Role "tool" }}<tool_response>{{ .Content }}</tool_response>{{ else }}{{ .Content }}{{ end }}
{{- if .ToolCalls }}{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}
{{- end }}<end_of_turn>
{{ end }}
{{- end }}<start_of_turn>model
`;

/** The first whose signs all match is the model's. Each can carry tool calls. */
export const CHAT_FORMATS: Record<string, ChatFormat> = {
  "qwen3.5": {
    signs: [CHATML, /<function=/, /<think>/],
    builtIn: "qwen3.5",
    madeFor: ["qwen35", "qwen35moe"],
    stop: CHATML_STOP,
  },
  "qwen3-coder": {
    signs: [CHATML, /<function=/],
    builtIn: "qwen3-coder",
    madeFor: ["qwen3moe", "qwen3next"],
    stop: CHATML_STOP,
  },
  lfm2: {
    signs: [CHATML, /<\|tool_(list|call)_start\|>/],
    builtIn: "lfm2",
    madeFor: ["lfm2", "lfm2moe"],
    stop: CHATML_STOP,
  },
  "chatml-thinking": {
    signs: [CHATML, /enable_thinking|assistant(\\n|\n)<think>/],
    builtIn: "qwen3-vl-thinking",
    madeFor: QWEN3_VL,
    stop: CHATML_STOP,
  },
  chatml: {
    signs: [CHATML, /^(?![\s\S]*<\|im_sep\|>)/],
    builtIn: "qwen3-vl-instruct",
    madeFor: QWEN3_VL,
    stop: CHATML_STOP,
  },
  glm: {
    signs: [/\[gMASK\]/, /<arg_key>/],
    builtIn: "glm-4.7",
    // llama.cpp converts GLM-4.7-Flash to deepseek2.
    madeFor: ["glm4moe", "glm4moelite", "deepseek2"],
    stop: ["<|user|>", "<|observation|>"],
  },
  gemma4: { signs: [/<\|turn>/], builtIn: "gemma4", madeFor: ["gemma4"], stop: ["<turn|>"] },
  gemma: { signs: [/<start_of_turn>/], template: GEMMA, stop: ["<end_of_turn>"] },
  llama3: { signs: [/<\|start_header_id\|>/], template: LLAMA3, stop: ["<|eot_id|>", "<|eom_id|>"] },
  mistral: { signs: [/\[SYSTEM_PROMPT\]/, /\[ARGS\]/], template: MISTRAL },
};

export function detectFormat(jinja: string): ChatFormat | undefined {
  return Object.values(CHAT_FORMATS).find(({ signs }) => signs.every((sign) => sign.test(jinja)));
}
