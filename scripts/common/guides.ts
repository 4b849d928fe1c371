import type { Command } from "commander";
import { fullName } from "./command-tree.ts";

/** What a command's help and docs/commands.md add to its flags. `page` is the topic's file in docs/. */
export interface Guide {
  example: string;
  page: string;
}

const GUIDES: Record<string, [words: string, page: string]> = {
  "airlab setup": ["--frozen", "lab-file.md"],
  "airlab init": ["my-lab", "lab-file.md"],
  "airlab lock": ["--update ccache", "lab-file.md"],
  "airlab fetch": ["--lab my-lab/lab.yaml", "lab-file.md"],
  "airlab build": ["--check", "rebuilding.md"],
  "airlab model": ["list", "models.md"],
  "airlab model add": ["HuggingFaceTB/SmolLM2-1.7B-Instruct --quantize q4_K_M --name smollm2", "models.md"],
  "airlab model list": ["--json", "models.md"],
  "airlab model check": ["smollm2 --memory 16GB", "models.md"],
  "airlab model serve": ["--socket /run/airlab/model.sock", "administration.md"],
  "airlab model remove": ["smollm2", "models.md"],
  "airlab up": ["--workspace ~/my-project", "running.md"],
  "airlab down": ["--workspace ~/my-project", "running.md"],
  "airlab status": ["--check", "running.md"],
  "airlab doctor": ["", "troubleshooting.md"],
  "airlab approve": ["--workspace ~/my-project", "approval.md"],
  "airlab code": ["--workspace ~/my-project", "agent.md"],
  "airlab web": ["--workspace ~/my-project --port 8080", "web.md"],
  "airlab shell": ["--workspace ~/my-project", "running.md"],
  "airlab exec": ["-- verilator --version", "running.md"],
  "airlab lookup": ["WIDTHTRUNC --limit 3", "lookup.md"],
  "airlab env": ["--workspace ~/my-project", "compose.md"],
  "airlab relay": ["--lab my-lab/lab.yaml", "relay.md"],
  "airlab task": ["init ~/my-project", "tasks.md"],
  "airlab task init": ["~/my-project --top tb", "projects.md"],
  "airlab check": ["examples/counter --waves counter.vcd", "tasks.md"],
  "airlab regress": ["~/my-project --seeds 50 --coverage", "regress.md"],
  "airlab solve": ["examples/counter --seed 1", "solve.md"],
  "airlab eval": ["--model smollm2 --task write-1", "eval.md"],
  "airlab audit": ["--out audit-report", "audit.md"],
  "airlab watch": ["--workspace ~/my-project", "running.md"],
  "airlab journal": ["--verify", "journal.md"],
  "airlab keygen": ["~/lab-key", "offline-workstation.md"],
  "airlab bundle": ["/media/stick/lab --sign ~/lab-key", "offline-workstation.md"],
  "airlab verify": ["/media/stick/lab --trust ~/lab-key.pub", "offline-workstation.md"],
  "airlab install": ["/media/stick/lab --trust ~/lab-key.pub", "offline-workstation.md"],
  "airlab rollback": ["", "offline-workstation.md"],
  "airlab prune": ["", "offline-workstation.md"],
  "airlab uninstall": ["--system /opt/airlab", "administration.md"],
  "airlab export": ["images.tar", "scanning.md"],
  "airlab completion": ["bash", "commands.md#tab-completion"],
};

export function guideTo(command: Command): Guide | undefined {
  const name = fullName(command);
  const [words, page] = GUIDES[name] ?? [];
  return page ? { example: `${name} ${words}`.trim(), page } : undefined;
}
