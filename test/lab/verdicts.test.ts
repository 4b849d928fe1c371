import { testVerdicts } from "../support/verdicts.ts";

testVerdicts({ slow: false });
