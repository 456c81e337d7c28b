"""Graph files as other programs write them and as people type them."""
import json

from tests.harness import ROOT, Project

SAMPLES = ROOT / "tests" / "data" / "graphs"
PATH = "edges(a-b:2, b-c:3)"
GRAPHML = '<graphml>{}<graph edgedefault="{}"><node id="a"/><node id="b"/>{}</graph></graphml>'


class GraphFiles(Project):
    def setUp(self):
        super().setUp()
        self.spec("invariant never: false\n", "process Node { var x = 0 }\n")

    def read(self, path):
        claims = self.claims(1, "own.spec", "--topology", str(path))
        return claims["never"]["counterexample"]["instance"].split(", initiators")[0]

    def refusal(self, path):
        return self.riffle(2, "check", "own.spec", "--topology", str(path)).stderr

    def test_samples(self):
        for name, expected in {
            "attributes.edgelist": "edges(0-1:2, 1-2:3)",
            "braces.dot": "edges(a-b, a-c, a-d, b-e, b-f, c-e, c-f)",
            "capital.graphml": "edges(a-b:4, b-c:5)",
            "dir-both.dot": "edges(a-b, a-c, b-c)",
            "gephi.csv": "edges(a-b, b-c:2)",
            "hash.csv": 'edges(a-"sw#1":5, a-b:2, b-"sw#2":7)',
            "html-label.dot": "edges(a-b)",
            "labels.dot": 'edges("west gate"->"2 nd":4, "2 nd"->3, 3->"west gate":2)',
            "pandas.csv": "edges(0-1:2, 1-2:3)",
            "quote.csv": r'edges("5\" disk"-b, b-c)',
            "src-dst.csv": "edges(0-1, 1-2)",
            "timestamp.csv": "edges(a-b, b-c)",
            "yed.graphml": "edges(hub-R&D)",
            "zoo.graphml": 'edges("North Bay"-"None (1)":7, "None (1)"-"None (2)":3, "None (2)"-3:3)',
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(SAMPLES / name), expected)
        self.assertIn("empty-weight.csv:3:1: error: the weight is empty", self.refusal(SAMPLES / "empty-weight.csv"))
        self.assertIn("counts.txt:1:1: error: this line is ambiguous", self.refusal(SAMPLES / "counts.txt"))

    def test_forms_that_have_one_meaning(self):
        for name, text, expected in [
            ("g.csv", 'Links\n\n WEIGHT ;note;To;From\n2;"x;\ny";b;a\n;;;\n3.0;1,5;c;b\n', PATH),
            ("g.csv", "sep=;\na;b;2\nb;c;+3\n", PATH),
            ("g.csv", "#,source,target,weight\n1,a,b,2\n#,source,target,weight\n2,b,c,3\n", PATH),
            ("g.csv", "id,source,target\n7,a,b\n", "edges(a-b)"),
            ("g.csv", "# note\na,b,2 # heavy\nb,c,3\n", PATH),
            ("g.csv", "a,b,\nb,c,\n", "edges(a-b, b-c)"),
            ("g.csv", "Z\u00fcrich,b\nc,Zu\u0308rich\n", "edges(Z\u00fcrich-b, Z\u00fcrich-c)"),
            ("g.dot", "graph { a -- b\u00a0[weight=2]; b -- c [weight=3] }", PATH),
            ("g.csv", "a b 2\nb c 3\n", PATH),
            ("g.csv", "a,b,{'weight': 2, 'at': (1, 2)}\nb,c,{'weight': 3}\n", PATH),
            ("g.csv", '"#1",Room #2\n', 'edges("#1"-"Room #2")'),
            ("g.csv", "Source,Target,Type\na,b,Directed\nb,c,Undirected\nc,a,Directed\n",
             "edges(a->b, b->c, c->a, c->b)"),
            ("g.txt", "source\ttarget\tnote\nNew York\tb\t\n", 'edges("New York"-b)'),
            ("g.txt", "# weight source target\n2 a b\n3 b c\n", PATH),
            ("g.txt", "a b {'was': {'weight': 9}, 'weight': np.float64(2.0)}\nb c {'x': \"},'\", 'weight': 3}\n", PATH),
            ("g.txt", "1.0e+00 0.0e+00 2.0e+00\n1 2.0 3\n", "edges(0-1:2, 1-2:3)"),
            ("g.csv", "source,target,directed\na,b,true\nb,a,TRUE\n", "edges(a->b, b->a)"),
            ("g.txt", "# Directed graph: x\n0 1\n1 2\n2 0\n", "directed_ring(3)"),
            ("g.txt", "a b\nb c 3\n", "edges(a-b, b-c:3)"),
            ("g.dot", "graph { Z\u00fcrich -- b; c -- Zu\u0308rich }", "edges(Z\u00fcrich-b, Z\u00fcrich-c)"),
            ("g.txt", "u v\nv w\n", "edges(u-v, v-w)"),
            ("g.txt", "u v\na A\n", "edges(a-A)"),
            ("g.txt", "source target\n4 3\n0 1\n1 2\n2 3\n", "edges(0-1, 1-2, 2-3, 3-4)"),
            ("g.dot", 'graph { a [label="x"]; a -- b [dir=forward]; a -- b [dir=back] }', "edges(a->b, b->a)"),
            ("g.graphml", GRAPHML.format("", "directed", '<edge source="a" target="b" directed="false"/>'),
             "edges(a-b)"),
            ("g.graphml", GRAPHML.format("", "undirected", '<edge source="a" target="b"><data key="weight"> 2 </data>'
                                         "</edge>"), "edges(a-b:2)"),
        ]:
            with self.subTest(text):
                self.write(name, text)
                self.assertEqual(self.read(name), expected)

    def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(self):
        group = "{" + " ".join(f"n{k}" for k in range(250)) + "}"
        for name, text, cause in [
            ("g.csv", "source,target,cost\na,b,2\n", "the column 'cost' may or may not hold weights"),
            ("g.csv", "source,target,Wieght\na,b,2\n", "the column 'Wieght'"),
            ("g.csv", "source,target,weight,Weight\na,b,2,3\n", "two columns are called 'weight'"),
            ("g.csv", "source,target,weight\na,b\n", "g.csv:2:1: error: this row has 2 cells"),
            ("g.csv", "source,target\nParis, Texas,b\n", "this row has 3 cells"),
            ("g.csv", "a,b,2\nb,c,\n", "g.csv:2:1: error: the weight is empty"),
            ("g.csv", "a;b;2.000\n", "may be 2 or 2000"),
            ("g.csv", "a,b\n#1,b\n", "'#1' may start a comment or be a cell"),
            ("g.csv", "a,b # note\n", "'# note' may be a comment or part of a name"),
            ("g.csv", 'a,b\n"c,d\ne,f\n', "g.csv:2:1: error: a quote in this row is never closed"),
            ("g.csv", 'a,5" disk\n', "a double quote is out of place"),
            ("g.csv", "Oslo,b\nb,OSLO\n", "g.csv:2:1: error: 'OSLO' may or may not be the node 'Oslo' of line 1"),
            ("g.csv", "1,2\n2,NaN\n", "but 'NaN' is not"),
            ("g.csv", '1,2\n2,"1,500"\n', "but '1,500' is not"),
            ("g.csv", "Von,Nach\na,b\n", "call its columns source, target and weight"),
            ("g.csv", "src,dst\n", "no nodes"),
            ("g.txt", "My network\nsource target\na b\n", "g.txt:2:1: error: this header is not the first row"),
            ("g.txt", "a b\na Rack 2\nb c\nc Rack 1\n", "the numbers after 'Rack' may be weights or parts of names"),
            ("g.csv", "source,target,directed\na,b,maybe\n", "does not say whether its edge is directed"),
            ("g.txt", "a sw#1 5\n", "the '#' in 'sw#1' may or may not start a comment"),
            ("g.txt", "a b {'weight': 2\n", "not as NetworkX writes them"),
            ("g.txt", "".join(f"a{k} b{k}\n" for k in range(5000)), "at most 512 nodes"),
            ("g.dot", "graph {\na -- 2b }", "g.dot:2:1: error: this file is not valid DOT: syntax ambiguity"),
            ("g.dot", "graph { a -- b } graph { c }", "exactly one graph"),
            ("g.dot", "graph { a -- b [weight=0.5] }", "see the edge from 'a' to 'b'"),
            ("g.dot", "graph { a -- b [dir=up] }", "dir=up"),
            ("g.dot", "graph { " + " -- ".join(f"n{k}" for k in range(5000)) + "}", "at most 512 nodes"),
            ("g.dot", "graph { " + (group + " -- " + group.replace("n", "m")) * 12 + "}", "with their repeats"),
            ("g.graphml", GRAPHML.format("", "undirected", '<node id="a"/>'), "two nodes are called 'a'"),
            ("g.graphml", GRAPHML.format("", "undirected", '<node id="c"><graph/></node>'), "none nested"),
            ("g.graphml", GRAPHML.format("", "undirected", "<hyperedge/>"), "hyperedges"),
            ("g.graphml", "<a>" * 1000, "nested more than 100 deep"),
        ]:
            with self.subTest(text[:80]):
                self.write(name, text)
                self.assertIn(cause, self.refusal(name))

    def test_weights_under_another_name_do_not_become_1(self):
        self.spec("invariant light: all(p in nodes: p.heaviest <= 1)\n",
                  "process Node { var heaviest = max(q in neighbours: weight(q))\n"
                  " action lighten when heaviest > 0 { heaviest -= 1 } }\n")
        for name, text in {
            "g.csv": "source,target,latency\na,b,4\n",
            "g.txt": "a b {'cost': 4}\n",
            "g.dot": "graph { a -- b [label=4] }",
            "g.graphml": GRAPHML.format("", "undirected", '<edge source="a" target="b"><data key="d0">4</data></edge>'),
        }.items():
            with self.subTest(name):
                self.write(name, text)
                self.assertIn("have only data of other names", self.refusal(name))
                self.riffle(0, "check", "own.spec", "--topology", f'"{name}" weights 1')
        self.write("bare.txt", "a b {}\n")
        self.riffle(0, "check", "own.spec", "--topology", "bare.txt")

    def test_one_dot_file_leaves_nothing_behind_for_the_next(self):
        self.write("second.dot", "graph { a -- b -- c }")
        spec = self.spec('invariant never: false\ncheck one { topology "first.dot" }\n'
                         'check two { topology "second.dot" }\n', "process Node { var x = 0 }\n")
        for rest in ("/* never closed", '"never closed', "<<never closed"):
            self.write("first.dot", "graph { a -- b } " + rest)
            checks = self.report(1, spec)["checks"]
            self.assertEqual([check["claims"][0]["counterexample"]["nodes"] for check in checks], [2, 3])

    def test_a_large_graphml_file_takes_little_more_memory_than_its_text(self):
        drawing = '<data key="d9">' + '<y:Point x="1.0" y="2.0"/>' * 20 + "</data>"
        edges = f'<edge source="a" target="b">{drawing}</edge>\n' * 20000
        self.write("big.graphml", GRAPHML.format("", "undirected", edges))
        done = self.riffle(1, "check", "own.spec", "--topology", "big.graphml", "--max-memory", "100M", "--json", "-")
        self.assertEqual(json.loads(done.stdout)["checks"][0]["claims"][0]["counterexample"]["nodes"], 2)
