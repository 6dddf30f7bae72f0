//! Line plots as SVG.

const SIZE: [f64; 2] = [480.0, 260.0];
/// Left, top, right and bottom of the area that holds the lines.
const AREA: [f64; 4] = [46.0, 8.0, 468.0, 236.0];
/// A line has no more than a few times this many points, however long the episode.
const MAX_STRETCHES: usize = 600;

pub struct Line {
    pub label: &'static str,
    pub colour: String,
    /// `None` breaks the line.
    pub points: Vec<Option<[f64; 2]>>,
}

pub struct Plot {
    title: &'static str,
    lines: Vec<Line>,
    /// Of x: what the audit left out.
    shaded: Vec<[f64; 2]>,
    /// Where time ends, and then both axes start at zero; `None` for a map, whose axes have one scale.
    end_s: Option<f64>,
}

impl Plot {
    pub fn over_time(title: &'static str, end_s: f64, lines: Vec<Line>, shaded: Vec<[f64; 2]>) -> Self {
        Self { title, lines, shaded, end_s: Some(end_s) }
    }

    pub fn map(title: &'static str, lines: Vec<Line>) -> Self {
        Self { title, lines, shaded: Vec::new(), end_s: None }
    }

    /// `None` if there is nothing to plot.
    pub fn figure(&self) -> Option<String> {
        let ranges = self.ranges()?;
        let [_, top, _, bottom] = AREA;
        let place = |axis: usize, value: f64| {
            let [least, most] = ranges[axis];
            let [from, to] = [[AREA[0], AREA[2]], [bottom, top]][axis];
            from + (to - from) * ((value - least) / (most - least)).clamp(0.0, 1.0)
        };
        let shade = |span: &[f64; 2]| {
            let [from, to] = span.map(|x| place(0, x));
            format!("<rect x='{from:.1}' y='{top}' width='{:.1}' height='{}'/>", (to - from).max(1.0), bottom - top)
        };
        let mut svg: String = self.shaded.iter().map(shade).collect();
        for (axis, range) in ranges.into_iter().enumerate() {
            svg.extend(ticks(range).map(|(value, label)| grid_line(axis, place(axis, value), &label)));
        }
        svg.extend(self.lines.iter().map(|line| line.path(|[x, y]| [place(0, x), place(1, y)])));
        let keys = self.lines.iter().filter(|line| !line.label.is_empty());
        let mut note: String =
            keys.map(|line| format!("<b style='color:{}'>━</b> {} ", line.colour, line.label)).collect();
        note += if self.end_s.is_none() { "" } else { "by seconds" };
        note += if self.shaded.is_empty() { "" } else { "; shaded: left out by the audit" };
        let [width, height] = SIZE;
        let title = self.title;
        Some(format!(
            "<figure><figcaption>{title} <span class=soft>{note}</span></figcaption>\
            <svg viewBox='0 0 {width} {height}' role=img aria-label=\"{title}\">{svg}</svg></figure>"
        ))
    }

    fn ranges(&self) -> Option<[[f64; 2]; 2]> {
        let along = |axis: usize| {
            let values = self.lines.iter().flat_map(|line| line.points.iter().flatten().map(move |point| point[axis]));
            Some([values.clone().reduce(f64::min)?, values.reduce(f64::max)?])
        };
        let (x, y) = (along(0)?, along(1)?);
        if let Some(end_s) = self.end_s {
            return Some([[0.0, end_s.max(1e-3)], [0.0, (1.05 * y[1]).max(1e-3)]]);
        }
        let sides = [AREA[2] - AREA[0], AREA[3] - AREA[1]];
        let scale = (1.1 * ((x[1] - x[0]) / sides[0]).max((y[1] - y[0]) / sides[1])).max(1e-5);
        Some(
            [(x, sides[0]), (y, sides[1])]
                .map(|([a, b], side)| [-1.0, 1.0].map(|end| (a + b + end * side * scale) / 2.0)),
        )
    }
}

impl Line {
    /// Of each stretch, the lowest and the highest point, so that a single bad frame still shows.
    fn path(&self, place: impl Fn([f64; 2]) -> [f64; 2]) -> String {
        let mut steps = String::new();
        for unbroken in self.points.split(Option::is_none) {
            let mut command = 'M';
            for stretch in unbroken.chunks(self.points.len() / MAX_STRETCHES + 1) {
                let mut points: Vec<(usize, [f64; 2])> = stretch.iter().flatten().copied().enumerate().collect();
                points.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
                let mut ends = [points[0], points[points.len() - 1]];
                ends.sort_by_key(|(order, _)| *order);
                for [x, y] in ends.map(|(_, point)| place(point)) {
                    steps += &format!("{}{x:.1} {y:.1}", std::mem::replace(&mut command, 'L'));
                }
            }
        }
        format!("<path class='line {}' style='stroke:{}' d='{steps}'/>", self.label, self.colour)
    }
}

/// About five, at multiples of 1, 2 or 5 times a power of ten.
fn ticks([least, most]: [f64; 2]) -> impl Iterator<Item = (f64, String)> {
    let rough = (most - least) / 7.0;
    let power = 10f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= rough).unwrap_or(10.0 * power);
    let decimals = (-step.log10()).ceil() as usize;
    let values = ((least / step).ceil() as i64..=(most / step).floor() as i64).map(move |count| count as f64 * step);
    values.map(move |value| (value, format!("{value:.decimals$}")))
}

fn grid_line(axis: usize, at: f64, label: &str) -> String {
    let [left, top, right, bottom] = AREA;
    let (line, [x, y], anchor) = match axis {
        0 => (format!("M{at:.1} {top}V{bottom}"), [at, bottom + 16.0], "middle"),
        _ => (format!("M{left} {at:.1}H{right}"), [left - 6.0, at + 4.0], "end"),
    };
    format!("<path d='{line}'/><text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}'>{label}</text>")
}
