//! Floating-point primitives, including `ln` and `exp`, that the compiler can vectorise.
//!
//! `ln` and `exp` have no branches and no lookup tables. Both reduce their argument to a small
//! interval with a power of two, and evaluate a truncated series there. They are accurate to one
//! ULP (unit in the last place). Their results are bit-identical on every processor, which is not
//! true of the system's math library. `exp` uses `mul_add`, which is one instruction in a kernel for
//! AVX2, AVX-512 or Arm, and elsewhere a much slower function with the same result.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// ln 2 = `LN2_HIGH` + `LN2_LOW`. `LN2_HIGH` has 21 significant bits, so its product with an
/// exponent is exact.
const LN2_HIGH: f64 = 0.693_146_705_627_441_4;
const LN2_LOW: f64 = 4.749_325_039_031_672_6e-7;
/// Adding this constant rounds a float below 2^51 in magnitude to an integer, and leaves that
/// integer in the low bits of the sum.
const ROUNDING_BIAS: f64 = 1.5 * power_of_two(52);
const MANTISSA_MASK: u64 = (1 << 52) - 1;

pub const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Returns the larger argument, or `a` if either is NaN. This compiles to one instruction, unlike
/// `f64::max`, which must ignore a NaN in either argument.
#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// Returns the smaller argument, or `a` if either is NaN.
#[inline(always)]
pub fn min(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// Returns the smallest value that compares greater than `x`. Unlike `f64::next_up`, it is also
/// correct if another library has set the processor to treat subnormals as zero.
#[inline(always)]
pub fn next_greater(x: f64) -> f64 {
    let next = std::hint::black_box(x.next_up());
    if next > x { next } else { max(x, f64::MIN_POSITIVE) }
}

/// Computes `n as f64` for |n| < 2^51. AVX2 has no instruction for that cast.
#[inline(always)]
pub fn int_to_float(n: i64) -> f64 {
    f64::from_bits(ROUNDING_BIAS.to_bits().wrapping_add_signed(n)) - ROUNDING_BIAS
}

/// Returns the mantissa in [1, 2) and the biased exponent of a normal float. Zero gives (1, 0).
#[inline(always)]
pub fn decompose_float(x: f64) -> (f64, i64) {
    let bits = x.to_bits();
    (f64::from_bits(bits & MANTISSA_MASK | 1f64.to_bits()), (bits >> 52) as i64 & 0x7ff)
}

/// Computes ln(x · 2^exponent) for a positive, normal `x`.
#[inline(always)]
pub fn ln_scaled(x: f64, exponent: i64) -> f64 {
    // Write the argument as 2^k · (1 + f), with 1 + f in [1/√2, √2).
    let bits = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k = int_to_float((bits >> 52) as i64 - 1023 + exponent);
    let f = f64::from_bits((bits & MANTISSA_MASK) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    // ln(1 + f) = 2 atanh(s) = f − s (f − tail), where tail = 2s²/3 + 2s⁴/5 + …
    let s = f / (2.0 + f);
    let mut tail = 0.0;
    for denominator in [21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0] {
        tail = (tail + 2.0 / denominator) * (s * s);
    }
    k * LN2_HIGH + (f - (s * (f - tail) - k * LN2_LOW))
}

/// Computes ln x for a finite `x` ≥ 0.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let (normal, exponent) =
        if x < f64::MIN_POSITIVE { (x * power_of_two(64), -64) } else { (x, 0) };
    let log = ln_scaled(normal, exponent);
    if x == 0.0 { f64::NEG_INFINITY } else { log }
}

/// Computes ln(1 + x) for `x` > −1.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    ln_scaled(sum, 0) + (x - (sum - 1.0)) / sum
}

/// Computes e^x for `x` < 600. NaN is propagated.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    exp_array([x])[0]
}

/// Computes `exp` of each element of `values`.
///
/// The steps for one element form a dependency chain. Each step is therefore applied to all
/// elements before the next step, which lets the processor overlap the chains.
#[inline(always)]
pub fn exp_array<const N: usize>(mut values: [f64; N]) -> [f64; N] {
    /// 12! down to 2!, for Horner's method on the Taylor series.
    const FACTORIALS: [f64; 11] = [
        479001600.0,
        39916800.0,
        3628800.0,
        362880.0,
        40320.0,
        5040.0,
        720.0,
        120.0,
        24.0,
        6.0,
        2.0,
    ];
    let mut scales = [0.0; N];
    let mut series = [1.0f64 / (13.0 * FACTORIALS[0]); N];
    // Write each x as k · ln 2 + r, and replace it with r.
    for (x, scale) in values.iter_mut().zip(&mut scales) {
        let clamped = max(*x, -750.0);
        let biased_k = clamped.mul_add(LOG2_E, ROUNDING_BIAS);
        let k = biased_k - ROUNDING_BIAS;
        // 2^k can be subnormal, so it is applied as 2^(k + 128) and then 2^−128. Underflow is slow
        // on many processors, so a result that would underflow to zero gets a scale of zero.
        let power = f64::from_bits(biased_k.to_bits().wrapping_add(1023 + 128) << 52);
        *scale = if clamped < -746.0 { 0.0 } else { power };
        *x = k.mul_add(-LN2_LOW, k.mul_add(-LN2_HIGH, clamped));
    }
    for factorial in FACTORIALS {
        for (series, &r) in series.iter_mut().zip(&values) {
            *series = series.mul_add(r, 1.0 / factorial);
        }
    }
    for i in 0..N {
        let r = values[i];
        values[i] = series[i].mul_add(r, 1.0).mul_add(r, 1.0) * scales[i] * power_of_two(-128);
    }
    values
}
