"""`deny package`: what a glob names, and what an exemption covers."""

import pytest

from archproof.model.errors import ArchproofError
from tests.policy.judging import verdict_of
from tests.support import ask, commit


def spec(*globs):
    rules = " ".join(f'deny package A -> "{each}"' for each in globs)
    return {"architecture.ag": f'component A {{ paths: "**" }} invariant I {{ {rules} }}'}


@pytest.mark.parametrize(
    ("glob", "name", "source", "is_broken"),
    [
        ("{os,subprocess}", "a.py", "import os", True),
        ("@(os|sys)", "a.py", "import os", True),
        ("{*,os}", "a.py", "import os", True),
        ("{*,os}", "a.py", "import sys", False),
        ("{fs,net}", "a.ts", "import 'node:fs'", True),
        ("node:path", "a.ts", "import 'path'", True),
        ("{node:*,yaml}", "a.py", "import os", False),
        ("lodash/**", "a.ts", "import 'lodash'", True),
    ],
)
def test_what_a_glob_names(glob, name, source, is_broken, tmp_path):
    assert verdict_of(tmp_path, {**spec(glob), name: source})["passed"] != is_broken


JAVA = "package shop;\n%s\nclass A {\n%s\n}"
KOTLIN = "package shop\n%s\nfun f(file: java.io.File) {\n%s\n}"
CSHARP = "namespace Shop;\n%s\nclass A { void F() {\n%s\n} }"
GO = "package a\n%s\nfunc f() {\n%s\n}"
RUST = "\n%s\nfn f() {\n%s\n}"
SWIFT = "\n%s\nfunc f() {\n%s\n}"
PYTHON = "\n%s\n\n%s\n"
FRAMES = {
    "A.java": JAVA,
    "a.kt": KOTLIN,
    "A.cs": CSHARP,
    "a.go": GO,
    "src/lib.rs": RUST,
    "Sources/A/a.swift": SWIFT,
    "a.py": PYTHON,
}
PROJECT = {
    "Cargo.toml": '[package]\nname = "a"\nedition = "2021"',
    "go.mod": "module a",
    "A.csproj": '<Project Sdk="Microsoft.NET.Sdk">'
    "<PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>"
    '<ItemGroup><Using Include="Newtonsoft.Json" /><Using Include="Acme.Mail" /></ItemGroup>'
    "</Project>",
}


@pytest.mark.parametrize(
    ("glob", "name", "imports", "code", "line"),
    [
        ("java.lang.Runtime", "A.java", "", "Object r = Runtime.getRuntime();", 4),
        ("java.lang.Process*", "A.java", "import a.b.*;", "ProcessBuilder b;", 4),
        ("java.lang", "A.java", "", "Thread t;", 4),
        ("java.lang.Process", "A.java", "import a.b.Process;", "Process p;", None),
        ("java.lang.Process", "A.java", "", "class Process {} Process p;", None),
        ("java.lang.*", "A.java", "import a.b.*;", "Thing t;", None),
        ("java.util.Date", "A.java", "import java.util.*; import a.b.*;", "Date d;", 4),
        ("java.util.Date", "A.java", "import java.util.*;", "List<String> d; // Date", None),
        ("java.util.*Map", "A.java", "import java.util.*;", "HashMap<A, A> m;", 4),
        ("java.util.*", "A.java", "import java.util.*;", "", 2),
        ("java.util.regex", "A.java", "import java.util.*;", "int n = regex.size();", None),
        ("java.util.Date", "A.java", "", "java.util.Date d;", 4),
        ("java.lang.ProcessBuilder", "a.kt", "", 'ProcessBuilder("ls").start()', 4),
        ("kotlin.io.println", "a.kt", "", "println(1)", 4),
        ("kotlin.io", "a.kt", "", "file.readText()", 4),
        ("kotlin.io", "a.kt", "", "listOf(1)", None),
        ("kotlin.text.Regex", "a.kt", "", 'Regex("a")', 4),
        ("a.b.GlobalScope", "a.kt", "import a.b.*", "GlobalScope.launch {}", 4),
        ("a.b.runBlocking", "a.kt", "import a.b.*", "runBlocking {}", 4),
        ("System.IO", "A.cs", "", 'File.ReadAllText("a");', 4),
        ("System.IO.File.Delete", "A.cs", "", 'File.Delete("a");', 4),
        ("System.IO", "A.cs", "", "var a = new List<int>();", None),
        ("System.Net.Http", "A.cs", "", "var a = new HttpClient();", 4),
        ("System.Linq", "A.cs", "", "var a = new[] { 1 }.Where(n => n > 0);", 4),
        ("System.DateTime.Now", "A.cs", "", "var a = DateTime.Now;", 4),
        ("System.DateTime.Now", "A.cs", "", "var a = DateTime.UtcNow;", None),
        ("Newtonsoft.Json", "A.cs", "", "JsonConvert.SerializeObject(1);", 4),
        ("Acme.Mail.Sender", "A.cs", "", "new Sender();", 4),
        ("Acme.Mail", "A.cs", "", "Console.WriteLine();", None),
        ("Acme.Mail", "A.cs", "", "new Sender();", None),  # it may be Newtonsoft's
        ("a.b.I*", "A.java", "import a.b.*;", "Integer n;", None),
        ("System.Diagnostics.Process", "A.cs", "using System.Diagnostics;", "Process.Start();", 4),
        ("os.system", "a.py", "import os", "os.system('ls')", 4),
        ("os.system", "a.py", "import os.path", "os.system('ls')", 4),
        ("os.system", "a.py", "import os", "os.getcwd()", None),
        ("os.environ", "a.py", "from os import *", "environ['A']", 4),
        ("os.system", "a.py", "from os import *", "def system(): ...\nsystem()", None),
        ("django.db", "a.py", "import django as d", "def f(a: d.db.Model): ...", 4),
        ("datetime.datetime.now", "a.py", "from datetime import datetime", "datetime.now()", 4),
        ("os.Exit", "a.go", 'import "os"', "os.Exit(1)", 4),
        ("net/http.DefaultClient", "a.go", 'import . "net/http"', "_ = DefaultClient", 4),
        ("os.Exit", "a.go", 'import "os"', "os.Getpid() // os.Exit", None),
        ("std::process::Command", "src/lib.rs", "use std::process::*;", 'Command::new("a");', 4),
        ("std::process::exit", "src/lib.rs", "use std::process::*;", "exit(1);", 4),
        ("std::process::exit", "src/lib.rs", "use std::process::*;", "abort();", None),
        ("std::fs", "src/lib.rs", "use std::*;", 'fs::read("a");', 4),
        ("std::fs::File::open", "src/lib.rs", "use std::fs::File;", 'File::open("a");', 4),
        ("Foundation.URLSession", "Sources/A/a.swift", "import UIKit", "URLSession.shared", 4),
        ("Foundation", "Sources/A/a.swift", "import UIKit", "_ = Date()", 4),
        ("Foundation.Process", "Sources/A/a.swift", "import Foundation", "_ = Date()", None),
    ],
)
def test_a_name_without_an_import_line(glob, name, imports, code, line, tmp_path):
    files = {**spec(glob), **PROJECT, name: FRAMES[name] % (imports, code)}
    found = verdict_of(tmp_path, files)["violations"]
    assert [each["detected"]["line"] for each in found] == ([line] if line else [])


def test_a_new_use_of_an_old_wildcard_fails_a_diff(tmp_path):
    star = "import java.util.*;"
    commit(tmp_path, {**spec("java.util.{Date,Timer}"), "A.java": JAVA % (star, "Date d;")})
    diff = {"mode": "diff"}
    assert verdict_of(tmp_path, {"A.java": JAVA % (star, "\nDate d;")}, diff)["passed"]
    assert not verdict_of(tmp_path, {"A.java": JAVA % (star, "Date d; Timer t;")}, diff)["passed"]


@pytest.mark.parametrize(
    ("glob", "name", "source", "cause"),
    [
        ("requests>=2", "a.py", "", "has a version"),
        ("lodash@4", "a.ts", "", "has a version"),
        ("github.com/a/b v1.2.0", "a.go", "package a", "has a version"),
        ("os, sys", "a.py", "", "is a list"),
        ("{os, sys}", "a.py", "", "has a space"),
        ("celery[redis]", "a.py", "", "has an extra"),
        ("org.hibernate:hibernate-core", "A.java", "", "Maven coordinate"),
        ("org.hibernate..", "A.java", "", "already covers"),
        ("^lodash$", "a.ts", "", "regular expression"),
        ("@aws-sdk/", "a.ts", "", "ends in a separator"),
        ("./db", "a.ts", "", "is a path"),
        ("{requests,PyYAML}", "a.py", "", 'imports it as "yaml"'),
        ("SQLAlchemy", "a.py", "import sqlalchemy", 'imports "sqlalchemy"'),
        (
            "google-cloud-storage",
            "a.py",
            "from google.cloud import storage",
            "google.cloud.storage",
        ),
        ("Express", "a.ts", "import 'express'", 'imports "express"'),
        ("newtonsoft.json", "A.cs", "using Newtonsoft.Json;", 'imports "Newtonsoft.Json"'),
        ("gin", "a.go", 'package a\nimport "github.com/gin-gonic/gin"', "gin-gonic/gin"),
        ("some-tool", "a.py", "", "a dotted name"),
        ("hibernate-core", "A.java", "", "not an artifact"),
        ("ProcessBuilder", "A.java", "", "with its package"),
        ("java.lang.System.exit", "A.java", "", "or a member"),
        ("std.fs", "a.rs", "", "'::'"),
    ],
)
def test_a_pattern_that_can_never_match_is_refused(glob, name, source, cause, tmp_path):
    with pytest.raises(ArchproofError) as raised:
        verdict_of(tmp_path, {**spec(glob), name: source})
    assert raised.value.code == "invalid_spec"
    assert cause in raised.value.message


@pytest.mark.parametrize(
    ("glob", "name", "source"),
    [
        ("{yaml,PyYAML}", "a.py", ""),
        ("{left-pad,requests}", "a.py", ""),
        ("celery.task", "a.py", "from celery import Task"),
        ("errors", "a.go", 'package a\nimport "github.com/pkg/errors"'),
        ("jsonstream", "a.ts", "import 'JSONStream'"),
        ("https://esm.sh/a@1", "a.ts", ""),
        ("{virtual:*,@vue/*,psycopg[23]}", "a.ts", ""),
    ],
)
def test_a_pattern_that_could_match_is_kept(glob, name, source, tmp_path):
    assert verdict_of(tmp_path, {**spec(glob), name: source})["passed"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('component B { paths: "src/" }', "ends in '/'"),
        ('component B { paths: "**" exclude: "tests/" }', "ends in '/'"),
        ('component B { paths: "{lib, src}/**" }', "a space"),
        ('component B { paths: "lib/**,src/**" }', "a list"),
        ('component B { paths: "{lib,src/**" }', "never closed"),
        ('component B { paths: "." }', "write '**'"),
        ('component B { paths: "**" public: "^api/.*" }', "regular expression"),
        ('workflow_policy W { deny permission * contents: write when tag "" }', "is empty"),
        (
            'workflow_policy W { deny permission * contents: write when branch "refs/heads/a" }',
            "the name alone",
        ),
    ],
)
def test_other_patterns_that_can_never_match(text, cause, tmp_path):
    with pytest.raises(ArchproofError) as raised:
        verdict_of(tmp_path, {"architecture.ag": f'component A {{ each: "a/*/" }} {text}'})
    assert cause in raised.value.message


@pytest.mark.parametrize("excuse", ["waiver", "diff"])
@pytest.mark.parametrize(
    ("globs", "name", "old", "new"),
    [
        (["django.db", "django.http"], "a.py", "import django.db\n", "import django.http\n"),
        (["Microsoft.*"], "A.cs", "using Microsoft.Extensions;\n", "using Microsoft.Data;\n"),
    ],
)
def test_one_part_of_a_package_excuses_no_other(globs, name, old, new, excuse, tmp_path):
    def waive():
        waiver = {"owner": "a", "reason": "b", "expires_at": "2999-01-01"}
        for each in verdict_of(tmp_path)["violations"]:
            ask(tmp_path, "manage_waiver", {"violation_id": each["violation_id"], **waiver})

    commit(tmp_path, {**spec(*globs), name: old})
    request = {"mode": "diff"} if excuse == "diff" else {}
    if excuse == "waiver":
        waive()
    assert verdict_of(tmp_path, {name: "\n" + old}, request)["passed"]
    (found,) = verdict_of(tmp_path, {name: old + new}, request)["violations"]
    assert found["detected"]["line"] == 2
    waive()
    assert verdict_of(tmp_path)["passed"]
