//! Whatever a table says about a coordinate is applied or refused, and no row goes missing.

use super::{assert_all_give, assert_all_refused, assert_close, read, two_places};

#[test]
fn hemispheres_minutes_and_units_are_applied() {
    let cases = [
        ("Latitude,N/S,Longitude,E/W\n30,N,90,W\n45,S,22.5,E\n", ""),
        (
            "Latitude,N/S,Longitude,E/W\n30,N,90,W\n45,S,22.5,E\n",
            "1,3",
        ),
        (
            "lat,lon,lat_hem,lon_hem\n30,90,North,West\n45,22.5,south,east\n",
            "",
        ),
        ("lat,lon,hemisphere\n30,-90,N\n45,22.5,S\n", ""),
        (
            "lat,lon,hemisphere\n30,-90,Northern\n-45,22.5,Southern\n",
            "",
        ),
        (
            "Breite;Richtung;Länge;Richtung\n30;N;90;W\n45;S;22,5;E\n",
            "",
        ),
        ("N,30,W,90\nS,45,E,22.5\n", "lat-lon"),
        ("30 N 90 W\n45 S 22.5 E\n", "lat-lon"),
        ("30° N 90° W\n45° S 22.5° E\n", "lat-lon"),
        ("lon lat\n90° 0′ W 30° 0′ N\n22° 30′ E 45° 0′ S\n", ""),
        ("lat,lon\n30°0′N,89°59′60″W\n45°S,\"22°30'00\"\"E\"\n", ""),
        ("lat,lon\nN30°,W 90°\nS 45°00.0',E22°30.0'\n", ""),
        ("lat,lon\n30:00:00,-90:00\n-45 00 00,22 30 00\n", ""),
        ("lat,lon\n30-00-00N,090-00W\n45-00S,022-30-00E\n", ""),
        (
            "s,lat_deg,lat_min,lon_deg,lon_min\na,30,0,-90,0\nb,-45,0,22,30\n",
            "",
        ),
        ("latdeg,londeg,latmin,lonmin\n30,-90,0,0\n-45,22,0,30\n", ""),
        (
            "LATD,LATM,LATS,LOND,LONM,LONS\n30,0,0,-90,0,0\n-45,0,0,22,29,60\n",
            "1,4",
        ),
        ("lat,lon,quadrant\n30,90,NW\n45,22.5,SE\n", ""),
        (
            "GPSLatitude,GPSLatitudeRef,GPSLongitude,GPSLongitudeRef\n30,North,90,West\n45,South,22.5,East\n",
            "",
        ),
        (
            "Latitude degrees,Lat minutes,Longitude (°),Long (')\n30,0,-90,0\n-45,0,22,30\n",
            "",
        ),
        ("lat,min,lon,min\n30,0,-90,0\n-45,0,22,30\n", ""),
        (
            "LatD,LatM,LatS,NS,LonD,LonM,LonS,EW\n30,0,0,N,90,0,0,W\n45,0,0,S,22,29,60,E\n",
            "",
        ),
        (
            "lat,lat_min,lat_max,lon\n30,29,31,-90\n-45,-46,-44,22.5\n",
            "",
        ),
        ("lat,lon,valid\n30,-90,N\n-45,22.5,N\n", ""),
        ("co-latitude,longitude\n60,-90\n135,22.5\n", ""),
        ("lon,colat\n-90,60\n22.5,135\n", "lat-lon"),
        ("ra,dec\n270,30\n22.5,-45\n", ""),
        ("RAJ2000 DEJ2000\n270 30\n22.5 -45\n", "lat-lon"),
        (
            "Right ascension,Declination\n18:00:00,+30:00:00\n01:30:00,-45:00:00\n",
            "",
        ),
        ("ra,dec\n18h00m00s,30d00m00s\n1h30m,-45d\n", ""),
        ("ra_hours,dec\n18,30\n1.5,-45\n", ""),
        ("ra,dec\nhours,deg\n18,30\n1.5,-45\n", ""),
        ("RAh,RAm,DE-,DEd,DEm\n18,0,+,30,0\n1,30,-,45,0\n", ""),
        ("# lon lat\n# deg deg\n-90 30\n22.5 -45\n", "lat-lon"),
        ("# lon lat\n# made in 2020\n\n-90,30\n22.5,-45\n", ""),
        ("lon (deg) lat (deg)\n-90 30\n22.5 -45\n", ""),
        (
            "time,lon,lat\nUTC,degrees_east,degrees_north\nt,-90,30\nt,22.5,-45\n",
            "",
        ),
    ];
    assert_all_give(&two_places(), &cases);

    // The sign of −0° 30′ is on its degrees alone.
    let text = "lat_deg,lat_min,lon_deg,lon_min\n-0,30,0,0\n";
    let (z, x) = (-0.5f64).to_radians().sin_cos();
    assert_all_give(&[x, 0.0, z], &[(text, ""), ("lat,lon\n-0°30',0\n", "")]);
}

#[test]
fn what_is_not_understood_is_refused_by_name() {
    assert_all_refused(&[
        ("# all angles in radians\n1 2\n", "lat-lon", "radians"),
        ("angle,unit\n1,deg\n2,rad\n", "", "`rad`"),
        ("lat,lon\ndeg N,deg W\n1,2\n", "", "westward"),
        (
            "# longitude is positive west\nlat,lon\n1,2\n",
            "",
            "positive west",
        ),
        ("lat,lon\ndeg,furlongs\n1,2\n", "", "`furlongs`"),
        ("lat,Longitude (hours)\n1,2\n", "", "`hours`"),
        ("lat (dd.mm),lon (dd.mm)\n12.30,4.15\n", "", "`mm`"),
        ("sin_lat,lon\n0.5,2\n", "", "`sin`"),
        ("bearing (gon)\n350\n", "angle", "`gon`"),
        ("hour\n13\n", "angle", "`hour`"),
        ("angle\n12:30\n", "", "`12:30`"),
        ("angle,min\n12,30\n", "", "column min"),
        ("ra,dec\n5.5,10\n23.1,20\n", "", "hours or degrees"),
        ("lat_deg,lat_min,lon_deg,lon_min\n1,75,2,3\n", "", "`1 75`"),
        (
            "lat_deg,lat_min,lon_deg,lon_min\n1,25.2 min,2,3.5 min\n",
            "",
            "25.2 min",
        ),
        ("lat,NS,lon,EW\n1,N,2,E\n3,,4,W\n", "", "line 3"),
        ("lat,NS,lon,EW\n-1,N,2,E\n", "", "column NS"),
        ("lat,NS,lon,EO\n1,N,2,O\n", "", "column EO"),
        ("lat,lon,side\n1,2,N\n3,4,S\n", "", "column side"),
        ("lat,lon,quadrant\n1,2,I\n3,4,III\n", "", "column quadrant"),
        ("lat,lon,south\n1,2,False\n3,4,True\n", "", "column south"),
        (
            "lat,,lon,,depth\n1,30,2,15,9\n",
            "",
            "column 2 may be a part",
        ),
        ("27,E,1,N\n28,E,2,N\n", "lat-lon", "hemispheres"),
        ("lat,lon\n-12 S,3\n", "", "`-12 S`"),
    ]);
    let far_down = format!("lat,lon,side\n{}3,4,S\n", "1,2,N\n".repeat(500));
    assert_all_refused(&[(&far_down, "", "line 502")]);
}

#[test]
fn a_side_is_applied_or_refused_however_it_is_stated() {
    let cases = [
        ("lat,lon,hemisphere\n30,-90,NH\n45,22.5,SH\n", ""),
        (
            "lat,lon,hemisphere\n30,-90,Northern Hemisphere\n45,22.5,Southern Hemisphere\n",
            "",
        ),
        ("lat,lon,south\n30,-90,FALSE\n-45,22.5,TRUE\n", ""),
        ("# From 45°S northward\nlat,lon\n30,-90\n-45,22.5\n", ""),
        ("# Speed in deg/s\nlat,lon\n30,-90\n-45,22.5\n", ""),
        ("# degrees north or south\nlat,lon\n30,-90\n-45,22.5\n", ""),
    ];
    assert_all_give(&two_places(), &cases);
    let southern = "RAh,RAm,DE-,DEd,DEm\n1,30,-,45,0\n";
    assert_all_give(&two_places()[3..], &[(southern, "")]);
    let northern = "lat,lon,sign,remark\n30,-90,stop,-\n";
    assert_all_give(&two_places()[..3], &[(northern, "")]);
    let logger = "lat,NS,lon,EW,heading\n3,S,4,W,90\n";
    assert_all_give(&[0.0, 1.0], &[(logger, "angle")]);

    let late = format!("RAh,DE-,DEd\n{}1,-,45\n", "1,,45\n".repeat(300));
    assert_all_refused(&[
        (&late, "", "column DE-"),
        ("lat,lon,south\n33,-70,TRUE\n", "", "column south"),
        ("lat,lon,lat_hem\n33,-70,-1\n", "", "column lat_hem"),
        ("lat,lon,is_west\n-33,70,1\n", "", "column is_west"),
        ("Latitude Sud,Longitude Est\n21,55\n", "", "southward"),
        ("°S,°E\nlat,lon\n33,70\n", "", "°S"),
        (
            "# in degrees south and degrees east\nlat,lon\n33,18\n",
            "",
            "line 1",
        ),
        ("lon,hemisphere\n30,W\n", "angle lon", "column hemisphere"),
        ("NS,bearing,EW\nN,30,E\nS,45,W\n", "angle", "column NS"),
    ]);
}

#[test]
fn hours_minutes_and_multiples_are_never_taken_for_degrees() {
    let stars = "\n18:00:00,+30:00:00\n01:30:00,-45:00:00\n";
    for header in ["RA2000,DEC2000", "R.A.,Dec.", "raj2000,dej2000"] {
        assert_all_give(&two_places(), &[(&format!("{header}{stars}"), "")]);
    }
    let minutes = "lat_deg,lon_deg,lat_mn,lon_mn\n30,-90,0,0\n-45,22,0,30\n";
    assert_all_give(&two_places(), &[(minutes, "")]);
    assert_all_refused(&[
        (stars, "lat-lon 2,1", "hours or degrees"),
        (&format!("a,b{stars}"), "lat-lon b,a", "hours or degrees"),
        (
            "lat_deg,lon_deg,lat_dec_min,lon_dec_min\n33,18,54.2,24\n",
            "",
            "column lat_dec_min may be a part",
        ),
    ]);
    let wind = |unit: &str| format!("speed,Wind Dir{unit}\n3,90\n");
    for unit in [
        " (10s deg)",
        " (10's deg)",
        " [0.1°]",
        "*100",
        "/pi",
        " (grad)",
    ] {
        assert_all_refused(&[(&wind(unit), "angle", "not a plain angle")]);
    }
    for unit in [" (0-360 deg)", " (0-180°)", " 10m (°)", " 100 (deg)"] {
        assert_all_give(&[0.0, 1.0], &[(&wind(unit), "angle")]);
    }
    let windows = read(b"lat,lon\n33.9\xb0 S,18.4\xb0 E\n", "").unwrap_err();
    assert!(windows.contains("is not UTF-8; save"), "{windows}");
}

#[test]
fn what_only_looks_like_a_coordinate_or_a_remark_on_one_is_told_apart() {
    assert_all_refused(&[
        ("lat,...2,lon,...4\n42,30,31,15\n", "", "may be a part"),
        (
            "LatDeg,LatDecMin,LonDeg,LonDecMin\n42,30,31,15\n",
            "",
            "may be a part",
        ),
        (
            "ra,dec,ecl_lon,ecl_lat\n200,-30,210,-20\n",
            "",
            "choose with --columns",
        ),
        ("lat,long_name,x\n1,2,3\n", "", "`name`"),
        ("date,dir_flag,wind\n1,0,30\n", "angle", "`flag`"),
        (
            "# longitude positive west, latitude positive north\nlat,lon\n1,2\n",
            "",
            "positive west",
        ),
        ("# lon: +W\nlat,lon\n1,2\n", "", "+W"),
        ("Latitud,Longitud (Oeste)\n1,2\n", "", "westward"),
        (
            "# column 1: longitude\n# column 2: latitude\n31.5 42.5\n",
            "lat-lon",
            "longitude",
        ),
        (
            "# RA in hours, Dec in degrees\n5.5 42.5\n",
            "lat-lon 2,1",
            "hours",
        ),
        (
            "lat,lat_dir,lon,lon_dir\n42.5,-1,31.5,-1\n",
            "",
            "hemispheres",
        ),
        (
            "lat,wind,lon,current\n42.5,SW,31.5,SW\n",
            "",
            "something else",
        ),
        (
            "name,lat,lon\nA,42.5,31.5\nMean,26.5,17.5\nSD,22.6,19.8\n",
            "",
            "`Mean`",
        ),
        ("angle\n10\n-99\n350\n-9\n", "", "-99"),
    ]);
    let rows = "\n30,-90\n-45,22.5\n";
    let headers = [
        "# West Nile virus positive pools\nlat,lon",
        "Ship's latitude,Ship's longitude",
        "Latitude (+N/-S),Longitude (+E/-W)",
    ];
    for header in headers {
        assert_all_give(&two_places(), &[(&format!("{header}{rows}"), "")]);
    }
    assert_all_give(
        &two_places(),
        &[("type,lat,lon\nTotal,30,-90\nTotal,-45,22.5\n", "")],
    );
    let angles = [
        ("Report\n\"\"\nangle\n90\n", ""),
        ("bird,orientation\ntern,90\n", "angle"),
    ];
    assert_all_give(&[0.0, 1.0], &angles);
}

#[test]
fn position_decides_only_where_there_are_no_names() {
    assert_all_refused(&[
        ("a,b\n10,20\n", "lat-lon", "--columns"),
        ("theta,phi\n10,20\n", "lat-lon", "--columns"),
        ("theta,phi\n10,20\n", "normalize", "--columns"),
        ("# phi theta\n10 20\n", "lat-lon", "--columns"),
        ("#foo,bar\n10,20\n", "lat-lon", "--columns"),
        (
            "# longitude and latitude of each site\n10,20\n",
            "lat-lon",
            "--columns",
        ),
        (
            "date,speed,wind\nd0,3.0,N\nd1,3.7,NE\n",
            "angle",
            "--columns",
        ),
        ("d0,3.0,N\nd1,3.7,NE\n", "angle", "--columns"),
        ("speed,direction\n3.0,N\n3.7,NE\n", "angle", "compass"),
        ("e0,e1,e2,score\n1,2,3,0.5\n", "normalize", "column score"),
    ]);
    let cases = [
        ("# my places\n30 -90\n-45 22.5\n", "lat-lon"),
        ("inc,dec\n30,-90\n-45,22.5\n", "lat-lon inc,dec"),
    ];
    assert_all_give(&two_places(), &cases);
}

#[test]
fn the_defaults_of_other_programs_are_read() {
    let cases = [
        (
            "#ID|Latitude|Longitude|Place\na|30|-90|Here, There\nb|-45|22.5|Far, 1\n",
            "",
        ),
        ("tags,lat,lon\n1|2|3|4|5,30,-90\n6|7|8|9|0,-45,22.5\n", ""),
        ("\"lat\" \"lon\"\n\"1\" 30 -90\n\"7\" -45 22.5\n", ""),
        (
            "\"n\" \"lat\" \"lon\"\n\"a b\" \"\" 30 -90\n\"c\" \"d e\" -45 22.5\n",
            "",
        ),
        ("\"\",\"lat\",\"lon\"\n\"1\",30,-90\n\"2\",-45,22.5\n", ""),
        ("lat\tlon\nsite a\t30\t-90\nsite b\t-45\t22.5\n", ""),
        (",0,1\n0,30,-90\n1,-45,22.5\n", "lat-lon"),
        ("  lon  lat\n----- ----\n  -90   30\n 22.5  -45\n", ""),
        (
            "| lat | lon |\n|---|---|\n| 30 | -90 |\n| -45 | 22.5 |\n",
            "",
        ),
        ("name,lat,lon\n\"x\ny\",30,-90\n\"x\ny\",-45,22.5\n", ""),
        (
            "name,lat,lon\n\"#1\",30,-90\n# 2,0,0\n\"#3\",-45,22.5\n",
            "",
        ),
    ];
    assert_all_give(&two_places(), &cases);
    let buoy = "#YY  MM WDIR WSPD\n#yr  mo degT m/s\n2022 01  90 5.1\n2022 01 180 5.1\n";
    let cases = [(buoy, "WDIR"), (buoy, "angle WDIR"), (buoy, "angle")];
    assert_all_give(&[0.0, 1.0, -1.0, 0.0], &cases);
}

#[test]
fn under_a_header_a_first_row_of_0_is_a_point() {
    let angles = format!("0\n{}", "90.0\n".repeat(12));
    let file = read(format!("angle\n{angles}"), "").unwrap();
    assert_close(&file.points.values()[..4], &[1.0, 0.0, 0.0, 1.0], "0, 90");
    assert_all_refused(&[(&angles, "angle", "may number the columns")]);
}

#[test]
fn a_column_that_numbers_the_rows_is_no_coordinate() {
    let rows = |ids: [u32; 6]| ids.map(|id| format!("{id},1.5,0.0,-2.0\n")).concat();
    let (counting, shuffled) = (rows([1, 2, 3, 4, 5, 6]), rows([4, 9, 2, 7, 1, 3]));
    let texts = [
        format!(",0,1,2\n{shuffled}"),
        format!("Unnamed: 0,e0,e1,e2\n{shuffled}"),
        format!("sample_id,a,b,c\n{shuffled}"),
        format!("t,a,b,c\n{counting}"),
        format!("V1 V2 V3\n{}", counting.replace(',', " ")),
        format!("0,1,2\n{}", "1.5,0.0,-2.0\n".repeat(6)),
        counting.clone(),
    ];
    let expected = [0.6, 0.0, -0.8].repeat(6);
    assert_all_give(
        &expected,
        &texts.each_ref().map(|text| (&text[..], "normalize")),
    );
    let notes = read(&counting, "normalize").unwrap().notes;
    assert_eq!(notes, ["column 1 numbers the rows, and is no coordinate"]);
    let transect = read("1,5\n2,5\n3,5\n4,5\n5,5\n", "lat-lon").unwrap();
    assert!(transect.notes[0].starts_with("column 1 goes up by one"));
    assert_all_refused(&[
        (&shuffled, "normalize", "column 1"),
        (
            "1,5.5\n2,6.5\n3,1.5\n4,2.5\n5,8.5\n",
            "normalize",
            "numbers the rows",
        ),
        // A header that has lost its last name is not R's.
        (
            "id,lat,lon\n1,30,60,5\n2,31,61,5\n3,32,62,5\n",
            "",
            "4 cells",
        ),
    ]);
}

#[test]
fn row_names_are_never_coordinates_though_the_last_column_is_empty() {
    let cases = [
        (
            "\"lat\"\t\"lon\"\t\"note\"\n\"7\"\t30\t-90\t\n\"2\"\t-45\t22.5\t\n",
            "",
        ),
        ("lat,lon,note\nRome,30,-90,\nOslo,-45,22.5,\n", ""),
        // These rows only end in a separator.
        ("lat,lon,depth\n30,-90,5,\n-45,22.5,6,\n", ""),
        ("z,lat,lon,depth\nRome,30,-90,5,\nOslo,-45,22.5,6,\n", ""),
        ("id,lat,lon,depth\n1,30,-90,5,\n2,-45,22.5,6,\n", ""),
        (
            "\"lat\",\"lon\",\"z\"\n\"30\",\"-90\",\"5\",\n\"-45\",\"22.5\",\"6\",\n",
            "",
        ),
    ];
    assert_all_give(&two_places(), &cases);
    let rows = "\n1,30.5,-90,\n4,-45,22.5,\n5,10,20,\n";
    let quoted = "\"depth\",\"lat\",\"lon\",\"note\"\n\"7\",5,30,-90,\n";
    assert_all_refused(&[
        (&format!("lat,lon,note{rows}"), "", "row names"),
        ("angle,note\n1,30,\n2,40,\n3,50,\n", "", "row names"),
        (quoted, "", "row names"),
    ]);
    // Each of the message's two remedies gives its own reading.
    for (header, latitude) in [("id,lat,lon,note", 30.5f64), ("lat,lon,note,", 1.0)] {
        let file = read(format!("{header}{rows}"), "").unwrap();
        assert_close(
            &file.points.row(0)[2..],
            &[latitude.to_radians().sin()],
            header,
        );
    }
}

#[test]
fn a_whole_turn_among_signed_angles_is_a_code() {
    assert_all_refused(&[
        ("phi\n-64.2\n360.0\n120\n", "angle phi", "line 3: `360`"),
        ("angle\n1.2\n360\n5.9\n", "radians", "line 3: `360`"),
        ("angle\n1.2\n99\n5.9\n", "radians", "line 3: `99`"),
    ]);
    assert_all_give(&[0.0, 1.0, 1.0, 0.0], &[("angle\n90\n360\n", "")]);
    let winding = [0.0, -1.0, 0.0, -1.0, 1.0, 0.0];
    assert_all_give(&winding, &[("angle\n-90\n270\n360\n", "")]);
}

#[test]
fn a_table_with_a_point_in_each_column_is_told_to_be_transposed() {
    let gradients = "0 1 0.6 0 -0.8\n0 0 0.8 0.6 0\n0 0 0 0.8 0.6\n";
    assert_all_refused(&[
        (gradients, "", "columns are the unit vectors"),
        (gradients, "normalize", "columns are the unit vectors"),
        ("1 2 3 4 5\n5 3 1 2 2\n", "", "transpose"),
        ("10,20,30\n40,50,60\n", "lat-lon", "transpose"),
        ("10 20 30 40\n", "angle", "transpose"),
    ]);
    // The rows of eigenvectors are points, though each column has length 1.
    let file = read("0.6,0\n0.8,0.6\n0,0.8\n", "normalize").unwrap();
    assert_close(
        file.points.values(),
        &[1.0, 0.0, 0.8, 0.6, 0.0, 1.0],
        "tall",
    );
}

#[test]
fn a_code_for_a_missing_value_is_no_angle() {
    for code in [
        "999", "-999", "9999.9", "990", "888", "-32768", "1e20", "-99", "361\n361",
    ] {
        let text = format!("angle\n10\n350\n{code}\n20\n");
        assert_all_refused(&[(&text, "", "line 4"), (&text, "", "missing")]);
    }
    assert_all_refused(&[("x,y\n1,2\n-9999,3\n", "normalize", "missing")]);
    let axes = format!("angle\n{}-99\n", "10\n170\n".repeat(10));
    assert_all_refused(&[
        (&axes, "", "line 22"),
        ("angle\n-0.1\n200\n-99\n", "", "line 4"),
        ("angle\n10\n999\n-999\n9999\n-9999\n", "", "missing"),
    ]);
    let winding: String = (0..40).map(|k| format!("{}\n", 37 * k)).collect();
    assert_eq!(read(&winding, "angle").unwrap().points.len(), 40);
}

#[test]
fn no_row_hides_in_a_quote_or_a_comment() {
    assert_all_refused(&[
        (
            "n\tlat\tlon\na\t1\t2\n\"b\t3\t4\nc\t5\t6\nd 12\"\t7\t8\n",
            "",
            "line 3: a quote",
        ),
        (
            "lat,lon,n\n1,2,\"b\n3,4,d 12\"\n5,6,e\n",
            "",
            "line 2: a quote",
        ),
        (
            "lat,lon,\"n\n1,2,b\n3,4,d 12\"\n5,6,e\n",
            "",
            "line 1: a quote",
        ),
        ("n,lat,lon\na,1,2\n#10 well,3,4\n", "", "line 3"),
        ("n,lat,lon\n#9,1,2\nb,3,4\n", "", "line 2"),
        ("#9,1,2\nb,3,4\n", "lat-lon", "line 1"),
        ("n,lat,lon\n#9,1,2\n#10,3,4\n", "", "comment"),
    ]);
    let notes = read("lat,lon\n10,20\n#3,4\n\n", "").unwrap().notes;
    assert_eq!(notes, ["line 3 is blank or a comment, and gave no point"]);
}

#[test]
fn kept_columns_come_back_as_text() {
    let text = "id,name,lat,lon\n007,\"Rome, \"\"IT\"\"\",30,-90\n\n8,,-45,22.5\n";
    let file = read(text, "+name +1").unwrap();
    assert_close(file.points.values(), &two_places(), text);
    let column = |name: &str, cells: [&str; 2]| (name.into(), cells.map(String::from).to_vec());
    assert_eq!(
        file.kept,
        [
            column("name", ["Rome, \"IT\"", ""]),
            column("id", ["007", "8"])
        ]
    );
    assert_all_refused(&[(text, "+town", "--keep can pick from id, name")]);
}
