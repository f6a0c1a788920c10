//! The workloads as an SVG dot plot. The times span four decades, so the scale is logarithmic.

use std::fmt::Write;

use crate::workloads::Row;

const LEFT: f64 = 190.0;
const DECADE: f64 = 112.0;
const TOP: usize = 56;
const ROW: usize = 28;

type Series = (&'static str, &'static str, fn(&Row) -> Option<f64>);

/// Colours that stay distinct under colour blindness.
const SERIES: [Series; 4] = [
    ("compiled plugin", "#0072b2", |row| row.compiled_us),
    ("builtin:lua", "#56b4e9", |row| row.lua_plugin_us),
    ("compiled, by webhook", "#009e73", |row| row.webhook_us),
    ("Karmada's own Lua", "#d55e00", |row| row.karmada_lua_us),
];

pub fn draw(rows: &[Row]) -> String {
    let x = |microseconds: f64| LEFT + DECADE * (microseconds.log10() - 1.0);
    let bottom = TOP + ROW * rows.len() - ROW / 2;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='{}' font-family='sans-serif' font-size='13'>\n\
         <title>Median time of a call, for each workload</title>\n\
         <rect width='100%' height='100%' fill='white'/>\n",
        bottom + 32
    );
    let mut put = |element: String| _ = writeln!(svg, "{element}");
    let dot = |x: f64, y: usize, colour| {
        format!("<circle cx='{x:.1}' cy='{y}' r='5.5' fill='{colour}' stroke='white'/>")
    };

    for (power, label) in (1..).zip(["10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s"]) {
        let x = x(10_f64.powi(power));
        put(format!(
            "<path d='M{x} {}V{bottom}' stroke='#ccc'/>",
            TOP - ROW / 2
        ));
        put(format!(
            "<text x='{x}' y='{}' text-anchor='middle'>{label}</text>",
            bottom + 18
        ));
    }
    for (index, (name, colour, _)) in SERIES.iter().enumerate() {
        let x = 70.0 + 175.0 * index as f64;
        put(dot(x, 18, colour) + &format!("<text x='{}' y='22'>{name}</text>", x + 11.0));
    }
    for (index, row) in rows.iter().enumerate() {
        let y = TOP + ROW * index;
        put(format!(
            "<text x='{}' y='{}' text-anchor='end'>{}</text>",
            LEFT - 12.0,
            y + 4,
            row.workload
        ));
        put(format!("<path d='M{LEFT} {y}H{}' stroke='#eee'/>", x(1e6)));
        for (_, colour, time) in &SERIES {
            time(row)
                .into_iter()
                .for_each(|time| put(dot(x(time), y, colour)));
        }
    }
    svg + "</svg>\n"
}
