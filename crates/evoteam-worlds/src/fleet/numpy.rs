//! The draws of NumPy's `default_rng`, bit for bit, so that a seed gives the instance that pogema gives.

use rand::Rng;
use rand_pcg::Pcg64;

/// `numpy.random.default_rng(seed)`.
#[derive(Clone, Debug)]
pub struct NumpyRng {
    bits: Pcg64,
    /// NumPy hands out both halves of each 64 bits.
    spare: Option<u32>,
}

/// The hash of `SeedSequence`, whose key moves on with each use.
fn hasher(mut key: u32, factor: u32) -> impl FnMut(u32) -> u32 {
    move |value| {
        let mixed = value ^ key;
        key = key.wrapping_mul(factor);
        let mixed = mixed.wrapping_mul(key);
        mixed ^ mixed >> 16
    }
}

impl NumpyRng {
    pub fn new(seed: u32) -> Self {
        let mut hash = hasher(0x43b0_d7e5, 0x931e_8875);
        let mut pool = [seed, 0, 0, 0].map(&mut hash);
        for (from, to) in (0..4).flat_map(|from| (0..4).map(move |to| (from, to))).filter(|(from, to)| from != to) {
            let mixed = pool[to].wrapping_mul(0xca01_f9dd).wrapping_sub(hash(pool[from]).wrapping_mul(0x4973_f715));
            pool[to] = mixed ^ mixed >> 16;
        }
        let mut hash = hasher(0x8b51_f9dd, 0x58f3_8ded);
        let [state, stream] = [(); 2].map(|()| {
            let words = pool.map(|word| u128::from(hash(word)));
            words[1] << 96 | words[0] << 64 | words[3] << 32 | words[2]
        });
        Self { bits: Pcg64::new(state, stream), spare: None }
    }

    fn next(&mut self) -> u32 {
        self.spare.take().unwrap_or_else(|| {
            let bits = self.bits.next_u64();
            self.spare = Some((bits >> 32) as u32);
            bits as u32
        })
    }

    /// `integers(bound)`, by Lemire's method.
    pub fn below(&mut self, bound: u32) -> u32 {
        loop {
            let product = if bound > 1 { u64::from(self.next()) * u64::from(bound) } else { return 0 };
            if product as u32 >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }

    /// `shuffle(list)`, which masks and rejects.
    pub fn shuffle(&mut self, list: &mut [u32]) {
        for last in (1..list.len() as u32).rev() {
            let mask = u32::MAX >> last.leading_zeros();
            let other = std::iter::repeat_with(|| self.next() & mask).find(|&other| other <= last);
            list.swap(last as usize, other.unwrap_or(last) as usize);
        }
    }
}
