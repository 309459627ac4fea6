import picomatch from "picomatch";
import type { FileChange } from "../../schemas/change.js";

const MANIFESTS = [
  "{package.json,pnpm-workspace.yaml,.pnpmfile.cjs,.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml,deno.json,deno.jsonc}",
  "{pyproject.toml,setup.py,setup.cfg,tox.ini,Pipfile,*requirements*.{txt,in},requirements/*.{txt,in}}",
  "{Cargo.toml,build.rs,.cargo/config*,go.mod,go.work,foundry.toml,Gemfile,*.gemspec,composer.json,mix.exs}",
  "{pom.xml,*.gradle,*.gradle.kts,*.csproj,Package.swift,pubspec.yaml,CMakeLists.txt}",
  "{Makefile,GNUmakefile,*.mk,justfile,Dockerfile*,*.Dockerfile,*compose*.{yml,yaml},.gitmodules,.gitattributes}",
];
const CI_FILES = [
  "{.github,.circleci,.buildkite,.gitlab}/**",
  "{.gitlab-ci.yml,.travis.yml,.drone.yml,azure-pipelines*,bitbucket-pipelines.yml,Jenkinsfile*,action.{yml,yaml}}",
  "CODEOWNERS",
];
const GENERATED = [
  "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,go.sum,go.work.sum,packages.lock.json}",
  "{yarn,bun,deno,Cargo,poetry,uv,pdm,Pipfile,Gemfile,composer,mix,pubspec,Podfile,flake}.lock",
  "*.{min.js,min.mjs,min.css,js.map,mjs.map,cjs.map,css.map,ts.map}",
];

const isAlwaysReviewed = inAnyFolder([...MANIFESTS, ...CI_FILES], true);
const hasGeneratedName = inAnyFolder(GENERATED, false);

/** As in `.gitignore`, a bare name matches in any folder, a folder matches all it holds, and `!` makes an exception. */
export function ignoredBy(patterns: string[]): (change: FileChange) => boolean {
  const isListed = matcher(patterns.filter((pattern) => !pattern.startsWith("!")));
  const isExcepted = matcher(patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1)));
  const isIgnored = (path: string): boolean => isListed(path) && !isExcepted(path) && !isAlwaysReviewed(path);
  return (change) => isIgnored(change.path) && isIgnored(change.oldPath);
}

/** A name counts only if the base gave it: anyone can call a new file `vendor.min.js`. */
export function isGenerated(change: FileChange): boolean {
  const isSameFile = change.status === "modified" && change.mode === change.oldMode;
  return (isSameFile || change.status === "deleted") && hasGeneratedName(change.path);
}

function matcher(patterns: string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    const name = pattern.replace(/\/$/, "");
    const glob = name.includes("/") ? name.replace(/^\.?\//, "") : `**/${name}`;
    return name === "" || glob === "" ? [] : [glob, `${glob}/**`];
  });
  return picomatch(globs, { dot: true, nonegate: true });
}

function inAnyFolder(names: string[], nocase: boolean): (path: string) => boolean {
  return picomatch(
    names.map((name) => `**/${name}`),
    { dot: true, nocase },
  );
}
