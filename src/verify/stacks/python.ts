import { posix } from "node:path";
import semver from "semver";
import { listAt, parseDocument, tableAt, textAt, valueAt } from "../documents.js";
import type { Tree } from "../tree.js";
import { type Needs, quote, type Stack, TOOLS, type Tool, VENV } from "./stack.js";

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile", "requirements.txt"];
const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const TEST_GROUPS = ["dev", "test", "tests", "testing"];
const REQUIREMENTS = [
  "requirements.txt",
  ...TEST_GROUPS.flatMap((name) => [`requirements-${name}`, `requirements_${name}`, `${name}-requirements`]),
  ...TEST_GROUPS.flatMap((name) => [`requirements/${name}`, `${name}/requirements`]),
].map((name) => name.replace(/(?:\.txt)?$/, ".txt"));
/** Compiled or generated code, and local packages that are copied rather than linked. */
const BUILDS_SOURCE =
  /ext[_-]modules|cmdclass|cffi_modules|cython|maturin|meson|scikit.build|setuptools.rust|hooks\.custom|force-include|\{[^}\n]{0,200}\bpath\s*=|file:|^\s*\.|^-[rc] (?!\S*(?:requirements|constraints))/im;

interface PythonProject {
  has(name: string): boolean;
  read(name: string): Promise<string>;
  pyproject: unknown;
}

export const python: Stack = {
  inputs:
    /(?:^|\/)(?:pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry)\.(?:lock|toml)|\.python-version)$|(?:requirements|constraints)[^/]*(?:\/[^/]+)?\.(?:txt|in)$/,

  async checks(tree, folder) {
    const project = await readProject(tree, folder);
    if (!project) return [];
    const { has, read, pyproject } = project;
    const mypyText = [await read("mypy.ini"), await read(".mypy.ini"), await read("setup.cfg")].join("\n");
    const usesMypy = valueAt(pyproject, "tool.mypy") || mypyText.includes("[mypy]");
    const namesFiles = valueAt(pyproject, "tool.mypy.files") || /^(?:files|packages)\s*=/m.test(mypyText);
    const usesPyright = valueAt(pyproject, "tool.pyright") || has("pyrightconfig.json");
    const hasTests = has("pytest.ini") || valueAt(pyproject, "tool.pytest") || tree.find(TEST_FILE, folder).length > 0;
    const mypyTarget = tree.hasFolder(posix.join(folder, "src")) ? " src" : " .";
    return [
      ...(usesMypy ? [`python -m mypy${namesFiles ? "" : mypyTarget}`] : usesPyright ? ["python -m pyright"] : []),
      ...(hasTests ? ["python -m pytest"] : []),
    ];
  },

  async needs(tree, folder, checks) {
    const project = await readProject(tree, folder);
    if (!project) return null;
    const texts = await Promise.all(["pyproject.toml", "setup.py", ...REQUIREMENTS].map(project.read));
    const runners = ["pytest", "mypy", "pyright"].filter((name) => checks.some((check) => check.includes(name)));
    const usesUv = tree.nearest(folder, "uv.lock") !== undefined;
    const usesPoetry = project.has("poetry.lock") || tableAt(project.pyproject, "tool.poetry").size > 0;
    const steps = usesUv ? withUv(project) : usesPoetry ? withPoetry() : await withPip(project);
    const add = usesUv ? "uv pip install" : "python -m pip install";
    return {
      // uv finds or fetches a fitting Python by itself.
      tools: [
        { name: "Python", probe: "python3 --version", wanted: usesUv ? undefined : wantedPython(project, folder) },
      ],
      provision: steps.provision,
      install: [...steps.install, ...runners.flatMap((name) => ensureRunner(name, add))],
      // Bytecode in a layer could outlive the source that it came from.
      env: { VIRTUAL_ENV: VENV, UV_PROJECT_ENVIRONMENT: VENV, UV_LINK_MODE: "copy", PYTHONDONTWRITEBYTECODE: "1" },
      readsSource: texts.some((text) => BUILDS_SOURCE.test(text)),
      named: await namedFiles(project),
    };
  },
};

/** Such as the README or the licence, which building the package's metadata reads. */
async function namedFiles({ has, read }: PythonProject): Promise<string[]> {
  const texts = await Promise.all(["pyproject.toml", "setup.py", "setup.cfg"].map(read));
  return [...new Set(texts.join("\n").match(/[\w./-]+/g))].filter(has);
}

type Steps = Pick<Needs, "provision" | "install">;

// Debian's Python comes without the module that puts pip into an environment; the system's pip then serves.
const MAKE_VENV = `python3 -m venv --system-site-packages ${VENV} || python3 -m venv --system-site-packages --without-pip ${VENV}`;

function withUv({ pyproject }: PythonProject): Steps {
  const flags = (flag: string, table: string): string[] =>
    TEST_GROUPS.filter((name) => tableAt(pyproject, table).has(name)).map((name) => `${flag} ${name}`);
  const wanted = [...flags("--extra", "project.optional-dependencies"), ...flags("--group", "dependency-groups")];
  return { provision: [fetchTool("uv")], install: [["uv sync --locked", ...wanted].join(" ")] };
}

function withPoetry(): Steps {
  return { provision: [fetchTool("poetry"), MAKE_VENV], install: ["poetry install --no-interaction"] };
}

async function withPip({ has, read, pyproject }: PythonProject): Promise<Steps> {
  const setup = `${await read("setup.py")}\n${await read("setup.cfg")}`;
  const optional = "project.optional-dependencies";
  const extras = TEST_GROUPS.filter(
    (name) => tableAt(pyproject, optional).has(name) || new RegExp(`["']${name}["']\\s*:|^${name} *=`, "m").test(setup),
  );
  const isPackage = has("setup.py") || valueAt(pyproject, "build-system");
  const own = isPackage
    ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."]
    : ["project.dependencies", ...extras.map((name) => `${optional}.${name}`)].flatMap((key) => listAt(pyproject, key));
  const words = [
    ...REQUIREMENTS.filter(has).flatMap((name) => ["-r", name]),
    ...own,
    ...TEST_GROUPS.flatMap((name) => listAt(pyproject, `dependency-groups.${name}`)),
  ];
  return {
    provision: [MAKE_VENV],
    install: words.length > 0 ? [`python -m pip install ${words.map(quote).join(" ")}`] : [],
  };
}

/** The runner's own copy serves too, through a script that starts it with the project's packages in view. */
function ensureRunner(name: string, add: string): string[] {
  const script = `${VENV}/bin/${name}`;
  const write = `printf '#!/bin/sh\\nexec python -m ${name} "$@"\\n' > ${script} && chmod +x ${script}`;
  return [`python -c 'import ${name}' 2>/dev/null || ${add} ${name}`, `test -e ${script} || { ${write}; }`];
}

function fetchTool(name: string): string {
  const home = `${TOOLS}/${name}`;
  const link = `mkdir -p ${TOOLS}/bin && ln -s ${home}/bin/${name} ${TOOLS}/bin`;
  return `${name} --version || { python3 -m venv ${home} && ${home}/bin/pip install ${name} && ${link}; }`;
}

async function readProject(tree: Tree, folder: string): Promise<PythonProject | null> {
  const has = (name: string): boolean => tree.has(posix.join(folder, name));
  const read = (name: string): Promise<string> => tree.read(posix.join(folder, name));
  // Without a manifest, only tests in the usual places count: other stacks keep Python helpers and fixtures too.
  const usual = [folder, posix.join(folder, "tests"), posix.join(folder, "test")];
  const inUse = MANIFESTS.some(has)
    ? tree.find(/\.py$/, folder).length > 0
    : tree.find(TEST_FILE, folder).some((path) => usual.includes(posix.dirname(path)));
  return inUse ? { has, read, pyproject: parseDocument("pyproject.toml", await read("pyproject.toml")) } : null;
}

function wantedPython({ pyproject }: PythonProject, folder: string): Tool["wanted"] {
  const asked = textAt(pyproject, "project.requires-python") || textAt(pyproject, "tool.poetry.dependencies.python");
  const clauses = asked.split(",").filter((clause) => !clause.includes("!="));
  const range = clauses.join(" ").replaceAll("~=", "^").replaceAll("==", "").trim();
  return range && semver.validRange(range) ? { range, file: posix.join(folder, "pyproject.toml") } : undefined;
}
