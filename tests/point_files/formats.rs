//! NumPy arrays and GeoJSON are read, and other formats are named.

use super::{assert_all_give, assert_all_refused, assert_close, read, two_places};

/// A file in NumPy's format 1.0.
pub fn npy(dtype: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let quote = if dtype.starts_with('[') { "" } else { "'" };
    let header =
        format!("{{'descr': {quote}{dtype}{quote}, 'fortran_order': {order}, 'shape': {shape}, }}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        data,
    ]
    .concat()
}

#[test]
fn arrays_are_read_in_any_order_and_precision() {
    let rows = [30.0, -90.0, -45.0, 22.5];
    let doubles = rows.map(f64::to_le_bytes).concat();
    let columns = [30.0, -45.0, -90.0, 22.5].map(f32::to_be_bytes).concat();
    let wide = [-90.0, 7.0, 30.0, 22.5, 7.0, -45.0]
        .map(f64::to_le_bytes)
        .concat();
    let halves = [0x4f80, 0xd5a0, 0xd1a0, 0x4da0]
        .map(u16::to_le_bytes)
        .concat();
    for (bytes, flags) in [
        (npy("<f2", false, "(2, 2)", &halves), "lat-lon"),
        (npy("<f8", false, "(2, 2)", &doubles), "lat-lon"),
        (npy(">f4", true, "(2, 2)", &columns), "lat-lon"),
        (npy("<f8", false, "(2, 3)", &wide), "lat-lon 3,1"),
    ] {
        assert_close(
            read(bytes, flags).unwrap().points.values(),
            &two_places(),
            flags,
        );
    }
    let angles = npy("<i8", false, "(1,)", &90i64.to_le_bytes());
    assert_close(
        read(angles, "angle").unwrap().points.values(),
        &[0.0, 1.0],
        "angle",
    );

    let nan = [1.0, 0.0, f64::NAN, 1.0].map(f64::to_le_bytes).concat();
    for (bytes, cause) in [
        (
            npy("<f8", false, "(2, 2)", &doubles),
            "row 1: the point has length",
        ),
        (
            npy("<f8", false, "(2, 2)", &nan),
            "row 2: a coordinate is NaN",
        ),
        (npy("<f8", false, "(1, 2, 2)", &doubles), "shape [1, 2, 2]"),
        (npy("<f8", false, "(4,)", &doubles), "--coordinates"),
        (npy("<f8", false, "(0, 3)", &[]), "no points"),
        (npy("<f8", false, "(3000000000, 2)", &doubles), "cut short"),
        (npy("<c16", false, "(2,)", &doubles), "a.real, a.imag"),
        (npy("<u8", false, "(2, 2)", &doubles), ".astype(float)"),
        (
            npy("[('a', '<f8'), ('b', '<f8')]", false, "(2,)", &doubles),
            "its fields as columns",
        ),
        (
            npy("<f8", false, "(2, 2)", &doubles).repeat(2),
            "several arrays",
        ),
        (npy("<f8", false, "(3, 1025)", &[]), "at most 1024"),
        (npy("<f8", false, "(3, 1000000000000)", &[]), "transpose"),
        (b"\x93NUMPY\x01".to_vec(), "damaged"),
    ] {
        let error = read(bytes, "").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn float32_keeps_the_decimals_that_were_written() {
    let singles = |all: &[f32]| {
        let bytes = Vec::from_iter(all.iter().flat_map(|x| x.to_le_bytes()));
        read(
            npy("<f4", false, &format!("({},)", all.len()), &bytes),
            "angle",
        )
    };
    let text = read("angle\n0.1\n200.3\n359.9\n", "").unwrap();
    assert_eq!(singles(&[0.1, 200.3, 359.9]).unwrap().points, text.points);
    let coded = singles(&[10.0, -99.9, 350.0]).unwrap_err();
    assert!(coded.contains("row 2: `-99.9`"), "{coded}");
    assert!(singles(&[f32::NAN]).unwrap_err().contains("NaN"));
}

#[test]
fn utf_16_is_read_and_a_cell_in_another_encoding_is_shown() {
    let geojson = r#"{"type": "MultiPoint", "coordinates": [[-90, 30], [22.5, -45]]}"#;
    for text in ["lat\tlon\r\n30°N\t90°W\r\n45°S\t22°30′E\r\n", geojson] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let units = [0xfeff].into_iter().chain(text.encode_utf16());
            let file = read(Vec::from_iter(units.flat_map(order)), "").unwrap();
            assert_close(file.points.values(), &two_places(), text);
        }
    }
    let garbled = "site;lat;lon\nA cache with a very long name indeed;16Â°07.3â€²S;19Â°25.1â€²E\n";
    assert_all_refused(&[(garbled, "", "line 2 holds `16Â°07.3â€²S`, garbled")]);
}

#[test]
fn a_model_may_be_utf_16_too() {
    use shallow_ebm::files::read_model;
    let text = "\u{feff}".to_owned() + include_str!("../fixtures/model_v1.json");
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let stored = read_model("tests/fixtures/model_v1.json").unwrap();
    assert_eq!(read_model(&file).unwrap(), stored);
}

#[test]
fn an_array_saved_by_numpy_is_read() {
    let file = read(include_bytes!("../fixtures/points/emb.npy"), "normalize").unwrap();
    assert_eq!((file.points.len(), file.points.dimension()), (12, 3));
    let first = file.points.row(0);
    assert!(
        (first[0] / first[2] + 0.3139 / 0.2728).abs() < 1e-3,
        "{first:?}"
    );
}

#[test]
fn geojson_has_its_longitude_first() {
    let feature = |geometry: &str| format!(r#"{{"type": "Feature", "geometry": {geometry}}}"#);
    let point = |position| {
        feature(&format!(
            r#"{{"type": "Point", "coordinates": {position}}}"#
        ))
    };
    let all = |members: &str, second: &str| {
        let first = point("[-90, 30, 1000]");
        format!(
            "\u{feff}{{\n \"type\": \"FeatureCollection\", {members} \"features\": [{first}, {second}]}}"
        )
    };
    let crs = |name| format!(r#""crs": {{"type": "name", "properties": {{"name": "{name}"}}}},"#);
    let second = point("[22.5, -45]");
    assert_all_give(
        &two_places(),
        &[
            (&all("", &second), ""),
            (
                &all(&crs("urn:ogc:def:crs:OGC:1.3:CRS84"), &second),
                "lat-lon",
            ),
            (&format!("{}\n{second}\n", point("[-90, 30]")), ""),
            (&format!("\x1e{}\n\x1e{second}\n", point("[-90, 30]")), ""),
            (
                &all(&crs("http://www.opengis.net/def/crs/EPSG/0/4326"), &second),
                "",
            ),
            (&all(&crs("urn:ogc:def:crs:EPSG::4979"), &second), ""),
            (
                &all(&crs("http://www.opengis.net/def/crs/OGC/0/CRS84h"), &second),
                "",
            ),
            (
                r#"{"type": "MultiPoint", "coordinates": [[-90, 30], [22.5, -45]]}"#,
                "",
            ),
        ],
    );
    let line = feature(r#"{"type": "LineString", "coordinates": [[0, 0], [1, 1]]}"#);
    let in_grads = second.replace(r#""coordinates""#, &(crs("EPSG:4807") + r#""coordinates""#));
    assert_all_refused(&[
        (
            &all("", &in_grads),
            "",
            "feature 2: its `crs` is `EPSG:4807`",
        ),
        (&all(&crs("EPSG:24326"), &second), "", "EPSG:24326"),
        (&all("", &line), "", "feature 2: it is a `LineString`"),
        (
            &all("", &feature("null")),
            "",
            "feature 2: it has no geometry",
        ),
        (&all("", &point("[1]")), "", "feature 2: `[1]`"),
        (
            &all("", &point("[10, 120]")),
            "",
            "feature 2: latitude `120`",
        ),
        (&all(&crs("EPSG:3857"), &second), "", "EPSG:3857"),
        (&all("", &second), "2,1", "leave out"),
        (&all("", &second), "+id", "--keep"),
        (
            r#"{"type": "FeatureCollection", "features": []}"#,
            "",
            "no points",
        ),
        (r#"{"type": "Feat"#, "", "not valid JSON"),
    ]);
}

#[test]
fn other_formats_are_named_and_none_of_their_bytes_printed() {
    let cases: [(&[u8], &str); 9] = [
        (b"PK\x03\x04\x14\x00\x06\x00", ".xlsx"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (b"PAR1\x15\x04\x15", "Parquet"),
        (b"l\x00a\x00t\x00", "UTF-16"),
        (b"\x01\x02\x00\x1b[31m", "binary"),
        (b"<?xml version=\"1.0\"?>\n<kml>1,2</kml>", "KML"),
        (b"[\n [1, 0],\n [0, 1]\n]", "JSON array"),
        (b"{\"lat\": 1, \"lon\": 2}\n", "other than GeoJSON"),
        (b"\xc3\x28\x1b\x07\xa0\xa1\x9f\x01", "binary"),
    ];
    for (bytes, format) in cases {
        let error = read(bytes, "").unwrap_err();
        assert!(error.contains(format) && error.is_ascii(), "{error}");
    }
}
