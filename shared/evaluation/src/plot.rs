//! Line, scatter, bar and DET plots as SVG.

mod scale;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::detection::det_curve;
use scale::Scale;

const FONT: &str = "sans-serif";
const WIDTH: u32 = 640;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const GRID: RGBColor = RGBColor(228, 228, 228);

#[derive(Debug, thiserror::Error)]
#[error("cannot draw the plot: {0}")]
pub struct PlotError(#[from] DrawingAreaErrorKind<std::io::Error>);

/// Lines and scattered points on one pair of axes. A series with no name stays out of the legend.
pub struct Plot {
    title: String,
    x_label: String,
    y_label: String,
    series: Vec<Series>,
}

struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    joined: bool,
}

impl Plot {
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), series: Vec::new() }
    }

    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, points, true)
    }

    pub fn scatter(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, points, false)
    }

    pub fn to_svg(&self) -> Result<String, PlotError> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        self.draw(Scale::around(points().map(|point| point.0)), Scale::around(points().map(|point| point.1)))
    }

    fn with(mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>, joined: bool) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        self.series.push(Series { name: name.into(), points, joined });
        self
    }

    fn draw(&self, x: Scale, y: Scale) -> Result<String, PlotError> {
        render(520, |canvas| {
            let mut chart = frame(canvas, &self.title, 60).build_cartesian_2d(x, y)?;
            mesh(&mut chart).x_desc(&self.x_label).y_desc(&self.y_label).draw()?;
            for (series, &colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
                let points = series.points.iter().copied();
                let drawn = if series.joined {
                    chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?
                } else {
                    chart.draw_series(points.map(|point| Circle::new(point, 2, colour.mix(0.4).filled())))?
                };
                if !series.name.is_empty() {
                    let swatch = move |(x, y)| Rectangle::new([(x, y - 3), (x + 18, y + 3)], colour.filled());
                    drawn.label(&series.name).legend(swatch);
                }
            }
            if self.series.iter().any(|series| !series.name.is_empty()) {
                let mut legend = chart.configure_series_labels();
                legend.position(SeriesLabelPosition::UpperRight).label_font((FONT, 16));
                legend.background_style(WHITE.mix(0.85)).border_style(GRID).draw()?;
            }
            Ok(())
        })
    }
}

/// Each system's misses against its false accepts, on normal-deviate axes.
pub fn det(title: &str, systems: &[(String, Vec<(f64, bool)>)]) -> Result<String, PlotError> {
    let plot = Plot::new(title, "False accepts (%)", "Misses (%)");
    let plot = systems.iter().fold(plot, |plot, (name, scored)| plot.line(name, corners(&det_curve(scored))));
    plot.draw(Scale::ErrorRate, Scale::ErrorRate)
}

/// Horizontal bars, the first on top.
pub fn bars(title: &str, value_label: &str, bars: &[(String, f64)]) -> Result<String, PlotError> {
    let longest = bars.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let values = Scale::around(bars.iter().map(|(_, value)| *value).chain([0.0]));
    let names = Scale::Names(bars.iter().rev().map(|(name, _)| name.clone()).collect());
    render(110 + 24 * bars.len() as u32, |canvas| {
        let label_width = (20 + 7 * longest as u32).min(WIDTH / 2);
        let mut chart = frame(canvas, title, label_width).build_cartesian_2d(values, names)?;
        mesh(&mut chart).disable_y_mesh().x_desc(value_label).draw()?;
        chart.draw_series(bars.iter().rev().enumerate().map(|(row, (_, value))| {
            Rectangle::new([(0.0, row as f64 - 0.35), (*value, row as f64 + 0.35)], COLOURS[0].filled())
        }))?;
        Ok(())
    })
}

/// A curve without the points that lie along a level or upright stretch.
fn corners(curve: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let turns = curve.array_windows().filter(|[before, _, after]| before.0 != after.0 && before.1 != after.1);
    curve.first().into_iter().chain(turns.map(|[_, corner, _]| corner)).chain(curve.last()).copied().collect()
}

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn render(height: u32, draw: impl FnOnce(&Canvas<'_>) -> Result<(), PlotError>) -> Result<String, PlotError> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        canvas.fill(&WHITE)?;
        draw(&canvas)?;
        canvas.present()?;
    }
    Ok(svg)
}

fn frame<'a, 'b>(
    canvas: &'a Canvas<'b>,
    title: &str,
    label_width: u32,
) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(canvas);
    builder.caption(title, (FONT, 20)).margin(14).x_label_area_size(46).y_label_area_size(label_width);
    builder
}

fn mesh<'a, 'b, 'c>(
    chart: &'b mut ChartContext<'a, SVGBackend<'c>, Cartesian2d<Scale, Scale>>,
) -> plotters::chart::MeshStyle<'a, 'b, Scale, Scale, SVGBackend<'c>> {
    let mut mesh = chart.configure_mesh();
    mesh.bold_line_style(GRID)
        .light_line_style(TRANSPARENT)
        .label_style((FONT, 15))
        .axis_desc_style((FONT, 17));
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_each_point_is_drawn() {
        let points = [(0.0, 1.0), (1.0, 3.0), (2.0, f64::NAN)];
        let svg = Plot::new("<b>", "x", "y").scatter("R&D", points).to_svg().unwrap();
        assert!(svg.contains("&lt;b&gt;") && svg.contains("R&amp;D"), "{svg}");
        assert_eq!(svg.matches("<circle").count(), 2);
    }

    #[test]
    fn empty_and_flat_data_still_draw() {
        assert!(Plot::new("none", "x", "y").to_svg().unwrap().contains("none"));
        assert!(Plot::new("", "x", "y").line("flat", [(1.0, 1.0)]).to_svg().unwrap().contains("flat"));
        assert!(bars("no bars", "x", &[]).unwrap().contains("no bars"));
    }

    #[test]
    fn every_bar_and_every_system_is_named() {
        let names: Vec<_> = (0..30).map(|row| (format!("bar-{row}."), f64::from(row - 5))).collect();
        let svg = bars("", "", &names).unwrap();
        assert!(names.iter().all(|(name, _)| svg.contains(name)));

        let scored = vec![(2.0, true), (1.0, false), (0.5, true), (0.0, false)];
        let svg = det("", &[("ours".into(), scored.clone()), ("theirs".into(), scored)]).unwrap();
        assert!(svg.contains("ours") && svg.contains("theirs"));
    }
}
