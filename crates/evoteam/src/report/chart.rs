//! Charts as SVG that stands alone, and that a page's style sheet can recolour.

use askama::Template;

use crate::replay::PALETTE;
use crate::statistics::Estimate;

const WIDTH: f64 = 640.0;
/// The edges of the plot.
const LEFT: f64 = 72.0;
const RIGHT: f64 = WIDTH - 16.0;
const PLOT_HEIGHT: f64 = 250.0;
/// A longer line is thinned.
const MOST_POINTS: usize = 400;

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A line, with its intervals as a band.
    Line,
    /// A dashed line across the chart.
    Level,
    /// Dots, with their intervals as whiskers.
    Dots,
    /// Bars from 0, with their intervals as whiskers.
    Bars,
}

/// Points that belong together.
#[derive(Clone, Debug)]
pub struct Series {
    /// Its name in the legend, if any.
    pub name: String,
    /// How it is drawn.
    pub mark: Mark,
    /// Each x with its y.
    pub points: Vec<(f64, Estimate)>,
}

impl Series {
    /// A series.
    pub fn new(name: &str, mark: Mark, points: impl IntoIterator<Item = (f64, Estimate)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.mean.is_finite());
        Self { name: name.to_owned(), mark, points: points.collect() }
    }
}

/// A chart.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// What x is.
    pub x: String,
    /// What y is.
    pub y: String,
    /// The names of x = 0, 1, 2 and so on, if x is not a quantity.
    pub categories: Vec<String>,
    /// What is drawn.
    pub series: Vec<Series>,
}

/// Round numbers that span a range, and where values fall between two pixels.
struct Axis {
    ticks: Vec<f64>,
    /// The power of ten of the distance between two ticks.
    exponent: i32,
    range: (f64, f64),
    pixels: (f64, f64),
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Self {
        let span = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let (low, high) = match values.filter(|value| value.abs() < 1e300).fold((f64::NAN, f64::NAN), span) {
            (low, high) if high - low > (1e-9 * high.abs()).max(1e-300) => (low, high),
            (only, _) if only.is_normal() => (only - only.abs() / 10.0, only + only.abs() / 10.0),
            _ => (0.0, 1.0),
        };
        let power = 10_f64.powf(((high - low) / 6.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|it| it * power)
            .into_iter()
            .find(|step| (high - low) / step <= 6.0)
            .unwrap_or(10.0 * power);
        let (first, last) = ((low / step).floor() as i64, (high / step).ceil() as i64);
        let ticks = (first..=last).map(|tick| tick as f64 * step).collect();
        // A step is 1, 2 or 5 times its power of ten, so the factor only keeps rounding from reaching the power below.
        let exponent = (1.5 * step).log10().floor() as i32;
        Self { ticks, exponent, range: (first as f64 * step, last as f64 * step), pixels }
    }

    fn pixel(&self, value: f64) -> f64 {
        let share = ((value - self.range.0) / (self.range.1 - self.range.0)).clamp(0.0, 1.0);
        ((self.pixels.0 + share * (self.pixels.1 - self.pixels.0)) * 10.0).round() / 10.0
    }

    /// Each tick's pixel, and its value with as many digits as tell it from the next.
    fn labels(&self) -> Vec<(f64, String)> {
        let label = |tick: f64| match self.exponent {
            _ if tick == 0.0 => "0".to_owned(),
            exponent @ -6..0 => {
                let text = format!("{tick:.*}", exponent.unsigned_abs() as usize);
                text.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
            0..3 => format!("{tick:.0}"),
            3..6 => format!("{:.0}k", tick / 1e3),
            6..9 => format!("{:.0}M", tick / 1e6),
            9..12 => format!("{:.0}G", tick / 1e9),
            exponent => format!("{:.0}e{exponent}", tick / 10_f64.powf(exponent.into())),
        };
        self.ticks.iter().map(|&tick| (self.pixel(tick), label(tick))).collect()
    }
}

struct DrawnPoint {
    x: f64,
    y: f64,
    low: f64,
    high: f64,
    tip: String,
}

struct Drawn<'a> {
    series: &'a Series,
    colour: String,
    points: Vec<DrawnPoint>,
    /// Where its name stands.
    legend: (f64, f64),
}

#[derive(Template)]
#[template(path = "report/chart.svg")]
struct Svg<'a> {
    chart: &'a Chart,
    top: f64,
    bottom: f64,
    zero: f64,
    bar: f64,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    drawn: Vec<Drawn<'a>>,
}

impl Chart {
    /// A chart with these words on it.
    pub fn new(title: &str, x: &str, y: &str, series: impl IntoIterator<Item = Series>) -> Self {
        let (title, x, y) = (title.to_owned(), x.to_owned(), y.to_owned());
        Self { title, x, y, categories: Vec::new(), series: series.into_iter().collect() }
    }

    /// The text of its SVG file.
    pub fn svg(&self) -> String {
        let mut pen = (LEFT, 44.0);
        let mut legend = Vec::new();
        for series in &self.series {
            let width = if series.name.is_empty() { 0.0 } else { 34.0 + 7.0 * series.name.chars().count() as f64 };
            pen = if pen.0 + width > WIDTH && pen.0 > LEFT { (LEFT, pen.1 + 18.0) } else { pen };
            legend.push(pen);
            pen.0 += width;
        }
        let top = if pen.0 == LEFT { 40.0 } else { pen.1 + 16.0 };
        let points =
            |wanted: fn(Mark) -> bool| self.series.iter().filter(move |it| wanted(it.mark)).flat_map(|it| &it.points);
        let floor = points(|mark| mark == Mark::Bars).map(|_| 0.0);
        let y = Axis::new(
            points(|_| true).flat_map(|(_, y)| [y.low, y.mean, y.high]).chain(floor),
            (top + PLOT_HEIGHT, top),
        );
        let mut x = Axis::new(points(|mark| mark != Mark::Level).map(|point| point.0), (LEFT, RIGHT));
        let count = self.categories.len() as f64;
        let x_ticks = if self.categories.is_empty() {
            x.labels()
        } else {
            x.range = (-0.5, count - 0.5);
            self.categories.iter().enumerate().map(|(index, name)| (x.pixel(index as f64), name.clone())).collect()
        };

        let draw = |(index, series): (usize, _)| {
            let series: &Series = series;
            let stride = if series.mark == Mark::Line { series.points.len().div_ceil(MOST_POINTS).max(1) } else { 1 };
            let point = |&(at, value): &(f64, Estimate)| {
                let [low, high] = [value.low.min(value.mean), value.high.max(value.mean)].map(|end| y.pixel(end));
                DrawnPoint { x: x.pixel(at), y: y.pixel(value.mean), low, high, tip: value.to_string() }
            };
            let mut points: Vec<DrawnPoint> = series.points.iter().rev().step_by(stride).map(point).collect();
            points.reverse();
            let [red, green, blue] = PALETTE[index % PALETTE.len()];
            Drawn { series, colour: format!("#{red:02x}{green:02x}{blue:02x}"), points, legend: legend[index] }
        };
        let drawn = self.series.iter().enumerate().map(draw).collect();
        let bar = (0.6 * (RIGHT - LEFT) / count.max(6.0)).round();
        Svg {
            chart: self,
            top,
            bottom: top + PLOT_HEIGHT,
            zero: y.pixel(0.0),
            bar,
            x_ticks,
            y_ticks: y.labels(),
            drawn,
        }
        .to_string()
    }
}
