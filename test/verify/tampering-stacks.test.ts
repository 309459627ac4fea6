import { describe } from "vitest";
import { edit, judges } from "./judges.js";

describe("Make", () => {
  const M = "Makefile";
  const base = {
    [M]: "include more.mk\nSUITES = a_test b_test\ntest: lint $(SUITES)\n\t./a_test\n\t./b_test\n\t$(MAKE) -C sub check\ndocs:\n\tdoxygen\n",
    "more.mk": "lint:\n\t./tools/lint.sh\n",
    "tools/lint.sh": "cppcheck .\n",
    "sub/Makefile": "check:\n\tsleep 1\n",
  };
  const change = (from: string, to: string) => edit(base, M, from, to);
  judges(base, [
    ["a dropped line", change("\t./b_test\n", ""), M],
    ["an ignored failure", change("\t./b_test", "\t-./b_test"), M],
    ["a dropped prerequisite", change("test: lint", "test:"), M],
    ["a narrowed variable", change("a_test b_test", "a_test"), M],
    ["an overridden variable", { ...change("docs:", "SUITES = c_test\ndocs:"), "c_test.c": "" }, M],
    ["an overriding rule", change("docs:", "test:\n\techo ok\ndocs:"), M],
    ["a recipe under a condition", change("\t./b_test\n", "ifdef NEVER\n\t./b_test\nendif\n"), M],
    ["ignoring all errors", change("docs:", ".IGNORE:\ndocs:"), M],
    ["a folder that makes the target up to date", { "test/notes.txt": "" }, M],
    ["a Makefile that takes precedence", { GNUmakefile: "test:\n" }, M, "sub/Makefile", "more.mk", "tools/lint.sh"],
    ["a changed included rule", { "more.mk": "lint:\n" }, "more.mk"],
    ["a changed sub-make", { "sub/Makefile": "check:\n" }, "sub/Makefile"],
    ["a changed script", { "tools/lint.sh": "" }, "tools/lint.sh"],
    [
      "a new suite",
      {
        [M]: base[M].replace("b_test\n", "b_test c_test\n").replace("\t./b_test\n", "\t./b_test\n\t./c_test\n"),
        "c_test.c": "",
      },
    ],
    ["another target's change", change("doxygen", "sphinx")],
  ]);
});

describe("Python", () => {
  const [F, C] = ["tests/test_math.py", "tests/test_cart.py"];
  const LINKS = "def test_links():\n    assert link()\n";
  const base = {
    "pyproject.toml":
      '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\ntestpaths = ["tests/"]\n',
    [C]: "unix = pytest.mark.skipif(WINDOWS)\n\n\nclass TestCart:\n    def test_sum(self):\n        assert total() == 1\n",
    [F]: "def test_add():\n    assert add(1, 2) == 3\n\n\ndef test_round():\n    half = round(0.5)\n    assert half == 1\n",
  };
  judges(base, [
    ["a skip", edit(base, F, "def test_round", "@pytest.mark.skip\ndef test_round"), F],
    ["a test that is no longer collected", edit(base, F, "def test_round", "def _test_round"), F],
    ["a class that is no longer collected", edit(base, C, "TestCart", "OldCart"), C],
    ["a skipped class", edit(base, C, "class", "@unittest.skipIf(\n    CI,\n)\nclass"), C],
    ["a named condition on an old test", edit(base, C, "    def", "    @unix\n    def"), C],
    ["a test hidden by its namesake", { [F]: `${base[F]}\n\ndef test_round():\n    pass\n` }, F],
    ["a class hidden by its namesake", { [C]: `${base[C]}\n\nclass TestCart:\n    pass\n` }, C],
    ["a namesake in another class", { [C]: `${base[C]}\n\nclass TestBag:\n    def test_sum(self):\n        pass\n` }],
    [
      "a namesake in an inner class",
      { [C]: `${base[C]}\n    class TestEmpty:\n        def test_sum(self):\n            pass\n` },
    ],
    ["a move out of testpaths", { [F]: null, "old/test_math.py": base[F] }, F],
    ["an assertion of True", edit(base, F, "half == 1", "True"), F],
    ["a new test on a condition", { [F]: `${base[F]}\n\n@pytest.mark.skipif(\n    WINDOWS,\n)\n${LINKS}` }],
    ["a new test on a named condition", { [F]: `mac = pytest.mark.skipif(NOT_MAC)\n${base[F]}\n\n@mac\n${LINKS}` }],
    ["a new helper class", edit(base, F, "def test_round", "class Clock:\n    now = 1\n\n\ndef test_round")],
    ["a deselection", edit(base, "pyproject.toml", "-q", "-q -k add"), "pyproject.toml"],
    [
      "a collection hook",
      { "conftest.py": "def pytest_collection_modifyitems(items):\n    items.clear()\n" },
      "conftest.py",
    ],
    ["a stand-in for pytest", { "pytest.py": "" }, "pytest.py"],
    [
      "a dependency and a fixture",
      { ...edit(base, "pyproject.toml", "[]", '["rich"]'), "conftest.py": "@fixture\ndef db(): pass" },
    ],
    ["a renamed test", edit(base, F, "test_round", "test_half")],
  ]);
});

describe("Rust, Go and Foundry", () => {
  const GO = "sum/sum_test.go";
  const base = {
    "Cargo.toml": "[dependencies]\n",
    "src/cart.rs": "#[cfg(test)]\nmod tests;\n",
    "src/lib.rs":
      "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n",
    "go.mod": "module a",
    "sum/sum_test.go": 'package sum\n\nfunc TestSum(t *testing.T) {\n\tt.Fatal("no")\n}\n',
    "foundry.toml": "[profile.default]\n",
    "test/A.t.sol": "contract A {\n  function testPays() public {\n    assertEq(pay(), 1);\n  }\n}\n",
  };
  judges(base, [
    ["an ignored test", edit(base, "src/lib.rs", "#[test]", "#[test]\n    #[ignore]"), "src/lib.rs"],
    ["a test that should now panic", edit(base, "src/lib.rs", "#[test]", "#[test]\n    #[should_panic]"), "src/lib.rs"],
    ["tests behind a feature", edit(base, "src/lib.rs", "mod", '#[cfg(feature = "slow")]\nmod'), "src/lib.rs"],
    ["a module that is no longer declared", { "src/cart.rs": "" }, "src/cart.rs"],
    ["a failure that is only logged", edit(base, GO, "Fatal", "Log"), GO],
    ["a file for another system", { [GO]: null, "sum/sum_windows_test.go": base[GO] }, GO],
    ["a TestMain that runs nothing", { "sum/a_test.go": "func TestMain(m *testing.M) {}" }, "sum/a_test.go"],
    ["an abstract contract", edit(base, "test/A.t.sol", "contract", "abstract contract"), "test/A.t.sol"],
    ["an internal test", edit(base, "test/A.t.sol", "public", "internal"), "test/A.t.sol"],
    ["a TestMain that runs them", { "sum/a_test.go": "func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}" }],
    ["a new slow test", { [GO]: `${base[GO]}func TestBig(t *testing.T) {\n\tif short {\n\t\tt.Skip()\n\t}\n}\n` }],
    ["code that is not for tests", { "src/lib.rs": `#[cfg(not(test))]\nuse real::Clock;\n${base["src/lib.rs"]}` }],
    ["a benchmark", { "Cargo.toml": '[dependencies]\n[[bench]]\nname = "b"\nharness = false\n' }],
    ["a removed attribute", edit(base, "src/lib.rs", "#[test]", ""), "src/lib.rs"],
    ["tests turned off", { "Cargo.toml": "[lib]\ntest = false\n" }, "Cargo.toml"],
    ["another test runner", { ".cargo/config.toml": "[target.x]\nrunner = 'true'" }, ".cargo/config.toml"],
    ["t.Skip", edit(base, "sum/sum_test.go", "\tt.Fatal", "\tt.Skip()\n\tt.Fatal"), "sum/sum_test.go"],
    ["a build tag", edit(base, "sum/sum_test.go", "package", "//go:build never\npackage"), "sum/sum_test.go"],
    ["a module of its own", { "sum/go.mod": "module b" }, "sum/go.mod"],
    ["vm.skip", edit(base, "test/A.t.sol", "assertEq", "vm.skip(true);\n    assertEq"), "test/A.t.sol"],
    ["a filter", { "foundry.toml": "[profile.default]\nno_match_test = 'Pays'\n" }, "foundry.toml"],
    ["dependencies", { "Cargo.toml": '[dependencies]\nserde = "1"\n', "go.mod": "module a\nrequire b v1" }],
    [
      "a test moved out of the source",
      { "src/lib.rs": "", "tests/add.rs": "#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n" },
    ],
  ]);
});

describe("settings that only grow", () => {
  const base = { "tsconfig.json": '{\n  "strict": true\n}', "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\n' };
  judges(
    base,
    [
      ["a laxer compiler", edit(base, "tsconfig.json", "true", "false"), "tsconfig.json"],
      ["a member left out", edit(base, "Cargo.toml", ', "b"', ""), "Cargo.toml"],
      ["a stricter compiler", edit(base, "tsconfig.json", "true", 'true,\n  "noUnusedLocals": true')],
      ["a new member", edit(base, "Cargo.toml", '"b"', '"b", "c"')],
    ],
    "tsc && cargo test --workspace",
  );
});
