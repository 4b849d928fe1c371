import { expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { labSchema } from "../../src/host/provision/lab-file/lab-schema.ts";
import { formatLock, readLock, requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { requestsOf } from "../../src/host/provision/lock/requests.ts";
import { parsePipReport } from "../../src/host/provision/packages/pip.ts";
import { parseYaml } from "../../src/shared/text/yaml-file.ts";
import { labFolder } from "../support/folders.ts";

const parse = (yaml) => parseYaml(yaml, labSchema, "lab.yaml");
const wheelsOf = async (yaml) => (await requestsOf(parse(yaml)))["pip/workbench"];

test("cocotb is there unless the lab names its own", async () => {
  expect(await wheelsOf("packages: { pip: [cocotbext-axi] }")).toEqual(["cocotb", "cocotbext-axi"]);
  expect(await wheelsOf('packages: { pip: ["Cocotb >=1.9,<2"] }')).toEqual(["Cocotb >=1.9,<2"]);
  expect(await wheelsOf("packages: { conda: [cocotb=2.0] }")).toEqual([]);
});

test.each(["-e .", "./a", "a.whl", "a @ file:///a", "git+ssh://a", "a --index-url x", "a; os_name=='x'"])(
  "%s is no package",
  (spec) => {
    expect(() => parse(`packages: { pip: ["${spec}"] }`)).toThrow(/packages.pip/);
  },
);

test("a report gives names, tags, hashes and licences, and no address", () => {
  const entry = (archive_info) => ({
    download_info: {
      url: "https://index.invalid/a/My_Lib-1.0%2Bx-cp313-abi3-manylinux2014_x86_64.whl#x",
      archive_info,
    },
    metadata: {
      name: "My_Lib",
      version: "1.0+x",
      license: "Long\ntext",
      classifier: ["License :: OSI Approved :: MIT License"],
    },
  });
  expect(parsePipReport(JSON.stringify({ install: [entry({ hashes: { sha256: "ab" } })] }))).toEqual([
    {
      ...{ name: "my-lib", version: "1.0+x", build: "cp313-abi3-manylinux2014_x86_64", hash: "sha256:ab" },
      ...{ file: "My_Lib-1.0+x-cp313-abi3-manylinux2014_x86_64.whl", license: "MIT License" },
    },
  ]);
  expect(() => parsePipReport(JSON.stringify({ install: [entry({})] }))).toThrow(/no SHA-256/);
});

test("a lock from before cocotb, nano and the pinned Python is fresh; one that lacks more is not", async () => {
  const lockWithout = async (...specs) => {
    const edit = (text) => {
      const lock = JSON.parse(text);
      delete lock.wheels;
      for (const set of Object.values(lock.sets)) set.request = set.request.filter((spec) => !specs.includes(spec));
      return JSON.stringify(lock);
    };
    return requireFreshLock(await openLab(undefined, labFolder({ "lab.lock.json": edit })));
  };
  await expect(lockWithout("nano", "python=3.13")).resolves.toBeDefined();
  await expect(lockWithout("git")).rejects.toThrow(/stale/);
});

test("a lock's file has only sets that the first release can read, since that may install it", async () => {
  const lock = await readLock(asset("lab.lock.json"));
  const { sets, wheels } = JSON.parse(formatLock(lock));
  expect(Object.keys(sets).filter((name) => !/^(debian|conda|npm)\//.test(name))).toEqual([]);
  expect(wheels).toEqual({ ...lock.sets["pip/workbench"], request: ["cocotb"] });
});

test("UVM takes one line, and any other library says what it gives", () => {
  const stock = { files: ["src/uvm_pkg.sv"], include: ["src"], dpi: ["src/dpi/uvm_dpi.cc"] };
  expect(parse("libraries:\n  uvm: ../a\n  uvm-2017: { from: b.tgz, defines: X }").libraries).toMatchObject({
    uvm: { from: "../a", ...stock },
    "uvm-2017": { defines: ["X"], ...stock },
  });
  expect(() => parse("libraries: { other: ../a }")).toThrow(/other.files/);
});
