import { startSentinel } from "../../src/sentinel/start-sentinel.ts";

await startSentinel(`${import.meta.dirname}/bin/tap`, (event) => console.log(JSON.stringify(event)));
