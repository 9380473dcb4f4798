//! Tables from CSV files and workbooks.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::command::Folder;

/// A folder whose `s.ron` has the measure `x`, which reads the table `t` in a file.
fn with_table(file: &str, contents: impl AsRef<[u8]>, formula: &str) -> Folder {
    let scene = format!(
        r#"(run: (steps: 1, start: "2027-01-04", unit: "h"), tables: {{"t": (file: "{file}")}}, measures: {{"x": "{formula}"}})"#
    );
    let folder = Folder::new();
    folder.write("s.ron", scene).write(file, contents);
    folder
}

fn x_of(folder: &Folder) -> Option<f64> {
    folder.json("run s.ron")["measures"]["x"]["mean"].as_f64()
}

#[test]
fn cells_are_read_as_people_write_them() {
    for (file, expected) in [
        ("k,v\na,\"1,200\"\nb,0.5\n", 1200.5),
        ("k,v\na,1.200\nb,1.400.000\n", 1_401_200.0),
        ("k;v\na;1.200\nb;0,5\n", 1200.5),
        ("k,v\na,50%\nb,2\n\nTaken from the till\n", 2.5),
        ("k,v\na,5:30 PM\nb,12:15 am\n", 17.75),
        ("k,v\na,2027-01-05T06:00:00Z\nb,2027/1/4 1:30\n", 31.5),
        ("k,v\na,1/5/2027\nb,1/14/2027 2:00 PM\n", 278.0),
        ("v\n1\n\n2\n", 103.0),
    ] {
        assert_eq!(
            x_of(&with_table("t.csv", file, "sum(default(t.v, 100))")),
            Some(expected),
            "{file}"
        );
    }
}

#[test]
fn doubtful_cells_are_quoted() {
    for (file, words) in [
        ("k,v\na,\"1,200\"\nb,3\n", "line 2 has `1,200`"),
        ("k,v\na,13/01/2027\nb,01/13/2027\n", "line 3 has `01/13/2027`"),
        ("k,v\na,2027-02-29\n", "no such date"),
        (
            "k,v\na,2027-01-04 09:00+01:00\nb,2027-01-04 09:00-05:00\n",
            "another time zone",
        ),
        ("k,v\na,1\nb,$2\n", "line 3 has `$2`"),
        ("k,v\na,1\nb,3\naverage,2\n", "labelled `average`"),
        ("k,w\na,1\n", "it has `k`, `w`"),
    ] {
        with_table("t.csv", file, "sum(t.v)").refuses("run s.ron", words);
    }
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A spreadsheet with the heading `v`, and under it a block of twos.
fn ods(rows: u32, columns: u32) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="One">
        <table:table-row><table:table-cell office:value-type="string"><text:p>v</text:p></table:table-cell></table:table-row>
        <table:table-row table:number-rows-repeated="{rows}">
        <table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="2"/>
        <table:table-cell table:number-columns-repeated="1000"/></table:table-row>
        <table:table-row table:number-rows-repeated="1000000"><table:table-cell table:number-columns-repeated="1024"/></table:table-row>
        </table:table></office:spreadsheet></office:body></office:document-content>"#
    );
    archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>"),
        ("content.xml", &content),
    ])
}

#[test]
fn a_workbook_is_measured_before_it_is_opened() {
    assert_eq!(x_of(&with_table("t.ods", ods(50, 1), "sum(t.v)")), Some(100.0));
    with_table("t.ods", ods(1_000_000, 10_000), "sum(t.v)").refuses("run s.ron", "10,000,000 cells");

    // The directory at an archive's end states each part's size, 24 bytes into its entry.
    let mut bomb = archive(&[("xl/workbook.xml", "")]);
    let entry = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(300_u32 << 20).to_le_bytes());
    with_table("t.xlsx", bomb, "sum(t.v)").refuses("run s.ron", "256 MB");
    with_table("t.xlsx", b"PK\x03\x04 cut off", "sum(t.v)").refuses("run s.ron", "damaged");
}

#[test]
fn shards_and_reports_know_a_table_by_its_contents() {
    let folder = with_table("t.csv", "k,v\na,1\nb,2\n", "sum(t.v)");
    let whole = folder.json("run s.ron --runs 2 --out before");
    folder.write("1.json", folder.ok("run s.ron --runs 2 --shard 1/2"));
    folder.write("t.csv", "k;v\r\n\"a\";1\r\nb;2\r\n");
    folder.write("2.json", folder.ok("run s.ron --runs 2 --shard 2/2"));
    folder
        .write("t.csv", "k,v\na,2\nb,1\n")
        .ok("run s.ron --runs 2 --out after");
    folder.write("other", folder.ok("run s.ron --runs 2 --shard 2/2"));
    folder.refuses("run s.ron --log t.csv --force", "also read");
    std::fs::remove_file(folder.path("t.csv")).unwrap();

    assert_eq!(folder.json("merge 1.json 2.json"), whole);
    folder.refuses("merge 1.json other", "t.csv");
    // The sum is the same, so only the hash tells the two reports apart.
    assert_ne!(folder.read("before/report.html"), folder.read("after/report.html"));
}
