export { GGMLFileQuantizationType, gguf } from "@huggingface/gguf";
