//! The little linear algebra that ratings need.

/// The Cholesky factor of a symmetric, positive definite matrix.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    pub fn new(mut matrix: Vec<Vec<f64>>) -> Self {
        for i in 0..matrix.len() {
            for j in 0..=i {
                let rest = matrix[i][j] - dot(&matrix[i][..j], &matrix[j][..j]);
                // The floor keeps rounding from turning a nearly singular matrix into NaN.
                matrix[i][j] = if i == j {
                    rest.max(matrix[i][i] * 1e-14).max(1e-200).sqrt()
                } else {
                    rest / matrix[j][j]
                };
            }
        }
        Self(matrix)
    }

    /// The x for which the matrix times x is `vector`.
    pub fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (i, row) in self.0.iter().enumerate() {
            vector[i] = (vector[i] - dot(&row[..i], &vector[..i])) / row[i];
        }
        for (i, row) in self.0.iter().enumerate().rev() {
            vector[i] /= row[i];
            let solved = vector[i];
            vector[..i].iter_mut().zip(row).for_each(|(x, factor)| *x -= factor * solved);
        }
        vector
    }
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
