//! Arithmetic on a patch's values, shaped so that the compiler turns each row into vector instructions.

pub const SIDE: usize = 16;
pub const AREA: usize = SIDE * SIDE;

/// A patch as it is stored.
pub type Patch = [[u8; SIDE]; SIDE];
pub type Row = [f32; SIDE];
pub type Grid = [Row; SIDE];

/// How far each row or column lies from the patch's middle.
pub const OFFSETS: Row = {
    let mut offsets = [0.0; SIDE];
    let mut index = 0;
    while index < SIDE {
        offsets[index] = index as f32 - (SIDE - 1) as f32 / 2.0;
        index += 1;
    }
    offsets
};

/// The sum of the squared offsets along one axis, over the whole patch.
const OFFSET_ENERGY: f32 = (AREA * (AREA - 1)) as f32 / 12.0;

/// The grid of `value_at(row, column)`.
#[inline(always)]
pub fn grid_of(value_at: impl Fn(usize, usize) -> f32) -> Grid {
    let mut grid = [[0.0; SIDE]; SIDE];
    for (y, row) in grid.iter_mut().enumerate() {
        for (x, value) in row.iter_mut().enumerate() {
            *value = value_at(y, x);
        }
    }
    grid
}

#[inline(always)]
fn sum_of(value_at: impl Fn(usize, usize) -> f32) -> f32 {
    let mut lanes = [0.0; SIDE];
    for y in 0..SIDE {
        for (x, lane) in lanes.iter_mut().enumerate() {
            *lane += value_at(y, x);
        }
    }
    // Without this barrier the compiler vectorises across the additions below instead of along the rows.
    let lanes = std::hint::black_box(lanes);
    let quarter = |x: usize| (lanes[x] + lanes[x + 8]) + (lanes[x + 4] + lanes[x + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

#[inline(always)]
pub fn dot(a: &Grid, b: &Grid) -> f32 {
    sum_of(|y, x| a[y][x] * b[y][x])
}

/// The sums of the values times their offsets across, and times their offsets down.
#[inline(always)]
pub fn moments(grid: &Grid) -> [f32; 2] {
    [sum_of(|y, x| grid[y][x] * OFFSETS[x]), sum_of(|y, x| grid[y][x] * OFFSETS[y])]
}

/// Takes out the plane that fits the values best: exposure, vignetting and soft shadows differ between views.
#[inline(always)]
pub fn flatten(grid: &mut Grid) {
    let mean = sum_of(|y, x| grid[y][x]) / AREA as f32;
    let [across, down] = moments(grid);
    let (across, down) = (across / OFFSET_ENERGY, down / OFFSET_ENERGY);
    for (row, offset) in grid.iter_mut().zip(OFFSETS) {
        for (value, along) in row.iter_mut().zip(OFFSETS) {
            *value -= mean + down * offset + across * along;
        }
    }
}

/// The gradients across and down: central differences, one-sided at the edges.
#[inline(always)]
pub fn gradients(grid: &Grid) -> [Grid; 2] {
    let [mut across, mut down] = [[[0.0; SIDE]; SIDE]; 2];
    let flat = grid.as_flattened();
    for ((gradient, before), after) in across.as_flattened_mut()[1..].iter_mut().zip(flat).zip(&flat[2..]) {
        *gradient = (after - before) * 0.5;
    }
    for (y, row) in grid.iter().enumerate() {
        across[y][0] = row[1] - row[0];
        across[y][SIDE - 1] = row[SIDE - 1] - row[SIDE - 2];
        let (above, below) = (y.saturating_sub(1), (y + 1).min(SIDE - 1));
        let scale = 1.0 / (below - above) as f32;
        for (x, gradient) in down[y].iter_mut().enumerate() {
            *gradient = (grid[below][x] - grid[above][x]) * scale;
        }
    }
    [across, down]
}
