import { Command } from "commander";
import { generateKey } from "../src/host/transfer/bundle/sign.ts";
import { action } from "./common/action.ts";

export default new Command("keygen")
  .description("make a key for signing bundles and audit reports")
  .argument("<file>", "where to write the private key; the public key goes to FILE.pub")
  .action(
    action(async ({ args: [file = ""] }) => {
      const fingerprint = await generateKey(file);
      const text = `Keep ${file} here, and sign with it. Take ${file}.pub to the workstation, apart from any bundle.\n${fingerprint}`;
      return { json: { privateKey: file, publicKey: `${file}.pub`, fingerprint }, text };
    }),
  );
