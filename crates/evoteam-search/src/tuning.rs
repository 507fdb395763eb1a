//! Tunes any constants with a separable natural evolution strategy (Schaul, Glasmachers and Schmidhuber, 2011).

use evoteam_core::Cost;
use evoteam_core::luck::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{Problem, mean};

/// Common random numbers: each group of this many samples runs the same episodes. Other groups run others, so that no
/// few episodes steer a generation.
pub const GROUP: usize = 8;
/// Caps one sample's gain, as a multiple of the running mean gain, so that an outlier cannot steer a step.
const GREATEST_GAIN: f64 = 9.0;
/// The learning rate of the means.
const LEARNING_RATE: f32 = 2.4;
/// The generation by which steps are half as long as at first, so that the noise in them dies down.
const HALF_RATE_GENERATION: f32 = 400.0;
/// The share of each generation in a running average.
const SMOOTHING: f32 = 0.15;

/// The distribution from which the values of one constant are sampled.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gaussian {
    pub mean: f32,
    /// At 0 the constant is fixed.
    pub deviation: f32,
    /// The running average of the mean, which is the steadier estimate of the best value.
    pub average: f32,
}

impl Gaussian {
    pub fn new(mean: f32, deviation: f32) -> Self {
        Self { mean, deviation, average: mean }
    }

    /// A distribution for fine-tuning a value. One whose size is below `least` varies as if it were that large.
    pub fn around(value: f32, least: f32) -> Self {
        Self::new(value, 0.2 * value.abs().max(least))
    }
}

/// Close to a standard normal draw, from arithmetic that is the same on every platform.
pub fn normal(rng: &mut Rng) -> f32 {
    ((0..4).map(|_| rng.random::<f32>()).sum::<f32>() - 2.0) * 3_f32.sqrt()
}

/// How far each constant of a sample lies from its mean, in deviations. Samples come in antithetic pairs.
pub fn noise(problem: &Problem, generation: u64, sample: usize) -> impl Iterator<Item = f32> + use<> {
    let mut rng = problem.rng("variants", [generation, sample as u64 / 2]);
    std::iter::repeat_with(move || normal(&mut rng) * [1.0, -1.0][sample % 2])
}

/// How much less each sample cost than the mean of its group.
pub fn gains(costs: &[f64]) -> Vec<f64> {
    let gains = costs.chunks(GROUP).flat_map(|costs| {
        let finite: Vec<f64> = costs.iter().copied().filter(|cost| cost.is_finite()).collect();
        let usual = if finite.is_empty() { 0.0 } else { mean(&finite) };
        costs.iter().map(move |cost| usual - cost)
    });
    gains.collect()
}

/// The state of the strategy, apart from the distributions that it tunes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EvolutionStrategy {
    /// The running mean of the size of a sample's gain.
    usual_gain: f64,
}

impl EvolutionStrategy {
    /// Moves each distribution towards the samples of a generation that did best. Each comes with its weight decay: how
    /// many deviations its mean is drawn towards 0.
    pub fn update(&mut self, constants: Vec<(&mut Gaussian, f32)>, costs: &[Cost], problem: &Problem, generation: u64) {
        // Ranks would hide how much a rare disaster costs, so gains count by their size.
        let gains = gains(&costs.chunks(GROUP).flat_map(Cost::scalars).collect::<Vec<_>>());
        let sizes = gains.iter().filter(|gain| gain.is_finite()).map(|gain| gain.abs());
        let size = sizes.sum::<f64>() / gains.len() as f64;
        let usual = &mut self.usual_gain;
        *usual = if *usual > 0.0 { *usual + f64::from(SMOOTHING) * (size - *usual) } else { size };
        let unit = usual.max(f64::MIN_POSITIVE);

        let mut gradients = vec![[0.0; 2]; constants.len()];
        for (sample, gain) in gains.into_iter().enumerate() {
            let utility = (gain.abs() / unit).min(GREATEST_GAIN).sqrt().copysign(gain) as f32;
            let weight = utility * LEARNING_RATE / costs.len() as f32;
            for ([of_mean, of_deviation], noise) in gradients.iter_mut().zip(noise(problem, generation, sample)) {
                *of_mean += weight * noise;
                *of_deviation += weight * (noise * noise - 1.0);
            }
        }
        let mean_rate = HALF_RATE_GENERATION / (HALF_RATE_GENERATION + generation as f32);
        let deviation_rate = 0.9 / (constants.len().max(9) as f32).sqrt();
        for ((constant, decay), [of_mean, of_deviation]) in constants.into_iter().zip(gradients) {
            let decay = decay * constant.deviation;
            constant.mean += mean_rate * (constant.deviation * of_mean - constant.mean.clamp(-decay, decay));
            if constant.deviation > 0.0 {
                let deviation = constant.deviation * (1.0 + deviation_rate * of_deviation).max(0.5);
                constant.deviation = deviation.clamp(1e-6, 1e6);
            }
            constant.average += SMOOTHING * (constant.mean - constant.average);
        }
    }
}
