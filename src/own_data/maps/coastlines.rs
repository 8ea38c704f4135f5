//! The Earth's coastlines, from Natural Earth. `natural-earth/README.md` has the credit.

use serde::Deserialize;

use super::projection::Vector;
use crate::files::unit_vector;

/// Of a TopoJSON file, the parts that hold its lines.
#[derive(Deserialize)]
struct Topology {
    transform: Transform,
    /// Each line as its steps in longitude and latitude, the first from the origin.
    arcs: Vec<Vec<[f64; 2]>>,
}

#[derive(Deserialize)]
struct Transform {
    scale: [f64; 2],
    translate: [f64; 2],
}

/// Lines that follow the coasts, to within some tens of kilometres.
pub(super) fn coastlines() -> Vec<Vec<Vector>> {
    let land = serde_json::from_str(include_str!("natural-earth/land-110m.json"));
    let Topology { transform, arcs } = land.expect("the embedded file is TopoJSON");
    let mut lines = Vec::new();
    for arc in arcs {
        let corners = arc.iter().scan(transform.translate, |at, step| {
            *at = [0, 1].map(|axis| at[axis] + step[axis] * transform.scale[axis]);
            Some(*at)
        });
        let corners: Vec<[f64; 2]> = corners.collect();
        // Land is cut along the date line, and those cuts are no coast.
        let is_coast = |a: &[f64; 2], b: &[f64; 2]| a[0].abs().min(b[0].abs()) < 179.99;
        let point = |&[lon, lat]: &[f64; 2]| unit_vector(lat, lon.clamp(-180.0, 180.0));
        let pieces = corners.chunk_by(is_coast);
        lines.extend(pieces.map(|piece| piece.iter().map(point).collect()));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::dot;

    #[test]
    fn capes_lie_on_a_coast_and_deserts_and_oceans_do_not() {
        let corners = coastlines().concat();
        let degrees_to_coast = |(lat, lon)| {
            let cosines = corners.iter().map(|x| dot(x, &unit_vector(lat, lon)));
            cosines.fold(-1.0, f64::max).acos().to_degrees()
        };
        // Agulhas, Comorin, York and Finisterre.
        for cape in [
            (-34.83, 20.0),
            (8.08, 77.55),
            (-10.69, 142.53),
            (42.88, -9.27),
        ] {
            assert!(degrees_to_coast(cape) < 0.5, "{cape:?}");
        }
        // The Sahara, the Gobi and the South Pacific.
        for remote in [(22.0, 10.0), (43.0, 100.0), (-48.9, -123.4)] {
            assert!(degrees_to_coast(remote) > 8.0, "{remote:?}");
        }
    }
}
