import * as z from "zod";

const line = (error: string) => z.string({ error }).trim().min(1, { error }).max(8000, { error });

/** A list, or its one item. */
const list = (item: z.ZodType<string>, error: string) =>
  z
    .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item, { error }).max(2000, { error }))
    .default([]);

function paths(example: string) {
  const error = `Write paths inside the folder or archive, such as [${example}], with no .. or *.`;
  const path = line(error)
    .overwrite((typed) => typed.replaceAll("\\", "/").replace(/^(\.\/+)+(?=.)|(?<=.)\/+$/g, ""))
    .refine((path) => !/^\/|^[a-z]:\/|[*\p{Cc}]/iu.test(path) && !path.split("/").includes(".."), { error });
  return list(path, error);
}

export const isUrl = (from: string): boolean => /^https?:\/\//i.test(from);

const FROM = "Write a folder, an archive or an http(s) URL, such as from: ../vendor/tool.tar.gz.";
const SHA256 = "Write the 64 digits that sha256sum prints for the file. A URL needs them.";
const VARIABLES = 'Write "NAME: value" lines. $PREFIX in a value stands for the folder of the tool.';
const DEFINES = "Write NAME or NAME=VALUE, such as [UVM_NO_DEPRECATED].";
const COMMAND = "Write the program and its arguments as a list, such as [slang-server, --stdio].";
const EXTENSIONS = "Write the endings of its files, such as [.sv, .svh].";

const source = {
  from: line(FROM).refine((from) => (isUrl(from) ? URL.canParse(from) : !/^(\w+:\/\/|git@)/.test(from)), FROM),
  sha256: line(SHA256)
    .toLowerCase()
    .overwrite((hash) => hash.replace(/^sha256:/, ""))
    .regex(/^[0-9a-f]{64}$/, SHA256)
    .optional(),
  exclude: paths("build, docs/html"),
  build: line("Write a shell line that installs into $PREFIX, such as make install.").optional(),
  expect: line("Write text that the smoke command must print.").optional(),
};
const smoke = line("Write a shell line that makes it do some work, such as smoke: mytool --version.");
const env = z
  .record(
    z.string().regex(/^[A-Za-z_]\w*$/, VARIABLES),
    z.union([z.string(), z.boolean().transform(String)], VARIABLES),
    VARIABLES,
  )
  .default({});

const settings = { error: 'Put its settings on indented lines below it, such as "from: ../vendor/tool".' };
const hasHash = ({ from, sha256 }: { from: string; sha256?: string }) => !isUrl(from) || sha256 !== undefined;
const needsHash = { path: ["sha256"], error: SHA256 };

function named<Item extends z.ZodType>(item: Item) {
  const error = "Start a name with a small letter, and use small letters, digits, . _ and -.";
  return z
    .record(z.string().regex(/^[a-z][a-z0-9._-]{0,63}$/, error), item, 'Write "NAME:", with its settings below it.')
    .refine((items) => Object.keys(items).length <= 100, "List at most 100.");
}

const toolSchema = z.strictObject({ ...source, smoke, commands: paths("bin/mytool"), env }, settings);

const librarySchema = z.strictObject(
  {
    ...source,
    smoke: smoke.optional(),
    files: paths("src/uvm_pkg.sv"),
    include: paths("src"),
    defines: list(line(DEFINES).regex(/^[A-Za-z_]\w*(=\P{Cc}*)?$/u, DEFINES), DEFINES),
    dpi: paths("src/dpi/uvm_dpi.cc"),
  },
  settings,
);

const fromAlone = (value: unknown): unknown => (typeof value === "string" ? { from: value } : value);
const isBare = ({ files, include, dpi }: LibraryConfig): boolean => files.length + include.length + dpi.length === 0;
const STOCK_UVM = { files: ["src/uvm_pkg.sv"], include: ["src"], dpi: ["src/dpi/uvm_dpi.cc"] };

/** A library named uvm, or uvm-2017 or the like, needs only its source. */
const librariesSchema = named(z.preprocess(fromAlone, librarySchema.refine(hasHash, needsHash)))
  .overwrite((libraries) =>
    Object.fromEntries(
      Object.entries(libraries).map(([name, library]) => [
        name,
        /^uvm(?![a-z])/.test(name) && library.files && isBare(library) ? { ...library, ...STOCK_UVM } : library,
      ]),
    ),
  )
  .superRefine((libraries, context) => {
    const message = "Say what a task gets from it: files, include or dpi. Only uvm needs none.";
    for (const [name, library] of Object.entries(libraries))
      if (library.files && isBare(library)) context.addIssue({ code: "custom", path: [name, "files"], message });
  });

const serverSchema = z.strictObject(
  {
    command: z.preprocess(
      (value) => (typeof value === "string" && !/["'\\]/.test(value) ? value.trim().split(/\s+/) : value),
      z.array(line(COMMAND), COMMAND).min(1, COMMAND),
    ),
    extensions: z
      .array(
        line(EXTENSIONS)
          .overwrite((ending) => ending.replace(/^\*?\.?/, "."))
          .regex(/^\.[\w+-]+$/, EXTENSIONS),
        EXTENSIONS,
      )
      .min(1, EXTENSIONS)
      .default([".sv", ".svh", ".v", ".vh"]),
  },
  { error: 'Put "command: [...]" on an indented line below it.' },
);

/** The keys of lab.yaml for what a site supplies itself. */
export const suppliedKeys = {
  sukimasim: z
    .preprocess(fromAlone, z.strictObject({ ...source, smoke: smoke.optional(), env }, FROM).refine(hasHash, needsHash))
    .optional(),
  tools: named(toolSchema.refine(hasHash, needsHash))
    .refine((tools) => !("sukimasim" in tools), {
      path: ["sukimasim"],
      error: 'sukimasim has a line of its own, not indented: "sukimasim: FOLDER".',
    })
    .optional(),
  libraries: librariesSchema.optional(),
  lsp: named(serverSchema).optional(),
};

export type ToolConfig = z.output<typeof toolSchema>;
export type LibraryConfig = z.output<typeof librarySchema>;
