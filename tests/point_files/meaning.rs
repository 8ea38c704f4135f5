//! Whatever a table says about a coordinate is applied or refused.

use super::{assert_all_give, assert_all_refused, read, two_places};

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
