//! What a world measures, and tables of those measurements.

/// Something that a world measures in each episode.
#[derive(Clone, Debug)]
pub struct Metric {
    /// Its name in goals and results.
    pub name: String,
    /// What it measures.
    pub about: String,
    /// Whether more of it is better.
    pub more_is_better: bool,
    /// Whether finishing the job always improves it, so that a goal that reads it does not reward giving up.
    pub progress: bool,
    /// Whether leaving it out saves time.
    pub costly: bool,
    /// Whether it is 1 where the job was finished and 0 elsewhere. A world has at most one such metric.
    pub is_success: bool,
    /// Its least and its greatest value.
    pub range: [f64; 2],
}

impl Metric {
    /// The name of the metric that tells whether the job was finished.
    pub const SOLVED: &str = "solved";

    /// A measure of how well the job went. It is not negative.
    pub fn progress(name: &str, about: &str) -> Self {
        Self { more_is_better: true, progress: true, ..Self::cost(name, about) }
    }

    /// A measure of something spent. It is not negative.
    pub fn cost(name: &str, about: &str) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            more_is_better: false,
            progress: false,
            costly: false,
            is_success: false,
            range: [0.0, f64::INFINITY],
        }
    }

    /// The metric [`SOLVED`](Self::SOLVED), which tells whether the job was finished.
    pub fn success(about: &str) -> Self {
        Self { is_success: true, ..Self::progress(Self::SOLVED, about).up_to(1.0) }
    }

    /// The metric, with a greatest value.
    pub fn up_to(self, most: f64) -> Self {
        Self { range: [self.range[0], most], ..self }
    }

    /// The metric, with any value allowed.
    pub fn signed(self) -> Self {
        Self { range: [f64::NEG_INFINITY, f64::INFINITY], ..self }
    }

    /// The metric, marked as one that is computed only on request.
    pub fn costly(self) -> Self {
        Self { costly: true, ..self }
    }
}

/// The metrics of one job: a row for each episode, in the order of [`Spec::metrics`](crate::Spec::metrics).
#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    width: usize,
    values: Vec<f64>,
}

impl Metrics {
    /// A table of zeros.
    pub fn new(episodes: usize, metrics: usize) -> Self {
        Self { width: metrics, values: vec![0.0; episodes * metrics] }
    }

    /// A table of `metrics` columns, from its rows end to end.
    pub fn from_values(metrics: usize, values: Vec<f64>) -> Self {
        Self { width: metrics, values }
    }

    /// The metrics of each episode.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    /// The metrics of one episode.
    pub fn row_mut(&mut self, episode: usize) -> &mut [f64] {
        &mut self.values[episode * self.width..][..self.width]
    }

    /// One metric in each episode.
    pub fn column(&self, metric: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows().map(move |row| row[metric])
    }

    /// The mean of one metric.
    pub fn mean(&self, metric: usize) -> f64 {
        self.column(metric).sum::<f64>() / self.rows().len() as f64
    }

    /// Adds the episodes of another table at the end.
    pub fn append(&mut self, other: &Self) {
        self.values.extend(&other.values);
    }
}
