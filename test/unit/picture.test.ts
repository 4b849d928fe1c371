import { join } from "node:path";
import { expect, test } from "vitest";
import { pictureOf } from "../../src/workbench/judge/waves/picture.ts";
import { folderWith } from "../support/folders.ts";

const constants = Array.from({ length: 20 }, (_, at) => `$var wire 1 p${at} P${at} $end`).join(" ");
const VCD = `$timescale 1ps $end $scope module airlab_pkg $end $var wire 1 r reached $end $upscope $end
$scope module uvm_pkg $end $var wire 1 r nba $end $upscope $end
$scope module tb $end $var wire 1 r send__Vstatic__a $end ${constants} $var wire 1 e early $end $var wire 1 l late $end $var wire 1 a after $end $var wire 1 c aclk $end
$scope module dut $end $var wire 1 q q $end $var wire 1 d deep $end $upscope $end $upscope $end $enddefinitions $end
#0 0e 0l 0a 0c 0q 0d 0r 0p0 #1000 1e 1c 1r #2000 1l 1d #3000 1a`;
const unit = { linesOf: () => ["if (dut.q !== 1)", "  $error;"] };
const picture = (text, time) =>
  pictureOf(join(folderWith({ "a.vcd": text }), "a.vcd"), unit, { file: "tb.sv", line: 2 }, time);

test("a picture has a clock, what the check names, and what changed last, before any constant", async () => {
  const { names, time } = await picture(VCD, "2.5ns");
  expect([time, names.slice(0, 6)]).toEqual([2500, ["aclk", "dut.q", "late", "early", "dut.deep", "P0"]]);
});

test("a waveform with no signal, or a time that is none, gives no picture", async () => {
  expect([await picture("", "1"), await picture(VCD, "soon")]).toEqual([undefined, undefined]);
});
