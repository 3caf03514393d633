import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surfdom.catalog.pfam import read_pfam
from surfdom.catalog.planning import plan_benchmark, plan_training
from surfdom.catalog.rows import as_rows
from surfdom.catalog.selection import merge_chains, select
from surfdom.catalog.user_tables import read_user_rows
from surfdom.config.layers import read_config
from surfdom.config.load import load_config
from surfdom.errors import InputError
from surfdom.system.install import RESOURCES

TABLE = """pdb_id chain uniprot pfam start end method resolution
1aaa A P1 PF00001 1 50 X-ray 2.5
2aaa B P1 PF00001 1 50 NMR -
3aaa B P2 PF00001 1 50 X-ray 2.0
3aaa A P2 PF00001 -3 46A X-ray 2.0
4e68 A P2 PF00001 1 50 X-ray 2.0
4e68 A P2 PF00002 60 90 X-ray 2.0
5aaa A P3 PF00002 1 50 EM -
6aaa A P4 PF00009 1 50 X-ray 1.0
7aaa A P1 PF00009 1 50 X-ray 1.0
8aaa A P5 PF00009 1 50 X-ray 3.0
""".replace(" ", "\t")
FAMILIES = [{"name": "one", "pfam": ["PF00001"]}, {"name": "two", "pfam": ["PF00002"]}]


@pytest.fixture
def configured(tmp_path):
    (tmp_path / "table.tsv").write_text(TABLE)
    catalog = {"source": "table", "table": str(tmp_path / "table.tsv")}
    return lambda **settings: load_config({"catalog": catalog, "families": FAMILIES, **settings})


def test_the_rule_by_hand(configured):
    plan, _ = plan_benchmark(configured())
    assert [(item.role, str(item), item.classes) for item in plan.items] == [
        ("queries", "3aaa A -3-46A", "one"),
        ("queries", "4e68 A 60-90", "two"),
        ("collection", "2aaa B", "one"),  # NMR counts as 2.25 Å and so beats 2.5
        ("collection", "3aaa A", "one"),  # a tie goes to the lowest entry, then chain
        ("collection", "4e68 A", "one;two"),
    ]
    reasons = {
        f"{row['pdb_id']} {row['chain']}": row["reason"].split(":")[0]
        for row in pd.DataFrame(plan.dropped).to_dict("records")
    }
    assert reasons == {"1aaa A": "duplicate", "3aaa B": "duplicate", "5aaa A": "no resolution"}


def test_training_keeps_apart_from_the_benchmark(configured):
    plan, _ = plan_training(configured(training={"families": ["PF00009"], "per_family": 1}))
    assert [str(item) for item in plan.items] == ["6aaa A"]
    assert {row["pdb_id"]: row["reason"] for row in pd.DataFrame(plan.dropped).to_dict("records")} == {
        "7aaa": "the protein also carries a benchmark family",
        "8aaa": "beyond training.per_family",
    }
    with pytest.raises(InputError, match="PF00001 is one of the benchmark's"):
        configured(training={"families": ["PF00001"]})


def test_a_query_of_no_configured_family_is_an_error(configured):
    with pytest.raises(InputError, match="1p13 is of PF00017, which is not among"):
        plan_benchmark(configured(queries={"source": "paper"}))


@given(
    st.sampled_from(["\t", ",", ";", " | "]), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.booleans()
)
def test_an_untidy_table_reads_as_the_clean_one(tmp_path, separator, ending, has_title, is_upper):
    header, rows = TABLE.split("\n", 1)
    text = ("My chains\n\n" if has_title else "") + (header.upper() if is_upper else header) + "\n\n"
    text += rows.replace("aaa", "AAA") if is_upper else rows
    (tmp_path / "untidy.csv").write_bytes(
        text.replace("\t", separator).replace("\n", ending).encode("utf-8-sig")
    )
    (tmp_path / "clean.tsv").write_text(TABLE)
    pd.testing.assert_frame_equal(
        read_user_rows(tmp_path / "untidy.csv"), read_user_rows(tmp_path / "clean.tsv")
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4e68", "4.00E+68", "line 6: pdb_id"),
        ("2.5", "good", "line 2: resolution"),
        ("60", "1.000", "line 7: start"),
        ("pfam", "kind", "'pfam'"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, old, new, message):
    (tmp_path / "t.tsv").write_text(TABLE.replace(old, new))
    with pytest.raises(InputError, match=rf"t\.tsv: .*{message}"):
        read_user_rows(tmp_path / "t.tsv")


def test_pfams_dumps_with_nulls_escapes_and_odd_bytes(tmp_path):
    (tmp_path / "regions").write_text("1\t2\t4E68\tPF00001\tP1\tAA\t-3\tNULL\t46\tA\t1\t50\tNULL\n")
    (tmp_path / "entries").write_bytes(b'4E68\tK\t"A\\\ttitle\\\n\xe9\t2020\t1.90\tX-ray diffraction\tX\n')
    [row] = read_pfam(tmp_path / "regions", tmp_path / "entries", ["PF00001"]).to_dict("records")
    assert [row[key] for key in ("pdb_id", "chain", "start", "end", "resolution")] == [
        "4e68",
        "AA",
        "-3",
        "46A",
        1.9,
    ]


@pytest.fixture
def corpus(shared):
    settings = read_config(shared / "corpus/config.yaml")
    settings["catalog"]["pfam_url"] = str(shared / "corpus")
    settings["queries"]["table"] = str(shared / "corpus/queries.tsv")
    return settings


def test_the_corpus_in_sifts_layout_gives_the_same_selection(shared, corpus, tmp_path):
    files = (shared / "corpus/database_files" / name for name in ("pdb_pfamA_reg.txt.gz", "pdb.txt.gz"))
    rows = read_pfam(*files, [accession for family in corpus["families"] for accession in family["pfam"]])
    lines = [
        "# a date",
        "PDB CHAIN PDB_START PDB_END PFAM_ACCESSION PFAM_NAME AUTH_PDBRES_START AUTH_PDBRES_START_INS_CODE "
        "AUTH_PDBRES_END AUTH_PDBRES_END_INS_CODE UNIPROT_ACCESSION UNP_START UNP_END",
    ]
    for row in rows.itertuples():
        entry = f"pdb_0000{row.pdb_id}" if row.Index % 3 == 0 else row.pdb_id
        start = "None" if row.Index % 2 else row.start
        lines.append(f"{entry} {row.chain} 5 70 {row.pfam} x {start}  {row.end}  {row.uniprot} 1 9")
    (tmp_path / "pdb_pfam_mapping.tsv.gz").write_bytes(
        gzip.compress("\n".join(lines).replace(" ", "\t").encode())
    )
    entries = list(rows.drop_duplicates("pdb_id").fillna(-1).itertuples())
    (tmp_path / "resolu.idx").write_text(
        "IDCODE RESOLUTION\n" + "".join(f"{e.pdb_id.upper()}\t;\t{e.resolution}\n" for e in entries)
    )
    (tmp_path / "pdb_entry_type.txt").write_text(
        "".join(
            f"{e.pdb_id}\tprot\t{'NMR' if 'NMR' in e.method.upper() else 'diffraction'}\n" for e in entries
        )
    )
    sifts = {"source": "sifts", "sifts_url": str(tmp_path), "wwpdb_url": str(tmp_path)}
    ours, theirs = (plan_benchmark(load_config(corpus | change))[1] for change in ({"catalog": sifts}, {}))
    same = ["pfam", "uniprot", "pdb_id", "chain", "resolution"]
    assert len(ours) == 185
    assert ours[same].to_numpy().tolist() == theirs[same].to_numpy().tolist()
    assert "seq5" in set(ours["start"])


def test_the_rule_on_every_chain_of_the_ten_families(shared):
    table = pd.read_csv(
        shared / "reference/ten_families_chains.tsv", sep="\t", dtype=str, keep_default_na=False
    )
    resolution = pd.to_numeric(table["resolution"])
    rows = as_rows(
        table.assign(resolution=resolution, method=resolution.eq(-1).map({True: "NMR", False: ""}))
    )
    families = {family["name"]: family["pfam"] for family in load_config({})["families"]}
    selection = select(rows, [accession for (accession,) in families.values()], 2.25, own_list=False)
    counts = selection.chosen["pfam"].value_counts()
    assert [counts[accession] for (accession,) in families.values()] == [
        119,
        35,
        92,
        130,
        27,
        1,
        7,
        58,
        56,
        68,
    ]
    assert len(merge_chains(selection, families)) == 575


def test_a_query_without_a_chain_keeps_its_accession(configured, tmp_path):
    (tmp_path / "q.csv").write_text("pdb_id,label\n1aaa,one\n")
    plan, _ = plan_benchmark(configured(queries={"table": str(tmp_path / "q.csv")}))
    assert (plan.items[0].uniprot, plan.items[0].resolution) == ("P1", 2.5)


def test_a_classes_first_chain_is_the_tables_first(tmp_path):
    (tmp_path / "t.csv").write_text("pdb_id,label\nzeta,a\nalpha,a\n")
    plan, _ = plan_benchmark(load_config({"catalog": {"table": str(tmp_path / "t.csv")}}))
    assert [(item.role, item.pdb_id) for item in plan.items[:2]] == [
        ("queries", "zeta"),
        ("collection", "alpha"),
    ]


@pytest.mark.parametrize(
    ("file", "queries", "chains", "composites"),
    [("shrec2021/frozen.yaml", 10, 575, ["SH3-like", "PDZ-like"]), ("corpus/config.yaml", 15, 179, [])],
)
def test_the_shipped_lists(file, queries, chains, composites):
    plan, _ = plan_benchmark(load_config(read_config(RESOURCES / file)))
    assert [item.role for item in plan.items] == ["queries"] * queries + ["collection"] * chains
    assert list(plan.composites) == composites


def test_the_shipped_corpus_is_the_one_that_was_scored(corpus):
    ours, theirs = (
        plan_benchmark(load_config(c))[0] for c in (read_config(RESOURCES / "corpus/config.yaml"), corpus)
    )
    assert ours.items == theirs.items


def test_each_domain_may_be_an_item(configured):
    plan, _ = plan_benchmark(configured(collection={"unit": "domain"}))
    items = [(str(item), item.classes) for item in plan.items if item.role == "collection"]
    assert items == [("2aaa B 1-50", "one"), ("3aaa A -3-46A", "one"), ("4e68 A 60-90", "two")]


def test_a_training_table_loses_the_folds_that_are_scored(tmp_path):
    (tmp_path / "t.csv").write_text("pdb_id,label\n1abc,a.100.1.1\n")
    settings = {
        "catalog": {"table": str(tmp_path / "t.csv")},
        "training": {"table": "{resources}/scope/training.tsv"},
    }
    plan, _ = plan_training(load_config(settings))
    assert len(plan.items) + len(plan.dropped["reason"]) == 1863
    assert (
        len({item.fold for item in plan.items} - {"a.100"}) == len({item.fold for item in plan.items}) == 451
    )
    assert len(plan_training(load_config(read_config(RESOURCES / "shrec2021/frozen.yaml")))[0].classes) == 642
