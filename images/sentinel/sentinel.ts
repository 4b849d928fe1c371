import { startSentinel } from "../../src/sentinel/start-sentinel.ts";
import { messageOf } from "../../src/shared/error.ts";

try {
  await startSentinel(`${import.meta.dirname}/bin/tap`, (event) => console.log(JSON.stringify(event)));
} catch (error) {
  console.error(`The sentinel cannot start: ${messageOf(error)}`);
  console.error("It needs NET_ADMIN, IPv6 on loopback, and a kernel with nftables, NAT and nfnetlink_log.");
  process.exit(1);
}
