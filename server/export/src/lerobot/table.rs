//! Parquet files whose cells are never null and whose lists have a fixed shape.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use shared::finding::{Finding, Writing};

#[derive(Clone)]
pub enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    I64(Vec<i64>),
    Bool(Vec<bool>),
    Text(Vec<String>),
}

/// One row's entry in a column, or several rows' one after another.
#[derive(Clone)]
pub struct Cell {
    pub name: String,
    /// Empty for a single value.
    pub shape: Vec<usize>,
    pub values: Values,
}

impl Cell {
    pub fn new(name: impl Into<String>, shape: &[usize], values: Values) -> Self {
        Self { name: name.into(), shape: shape.into(), values }
    }

    pub fn whole(name: impl Into<String>, value: usize) -> Self {
        Self::new(name, &[], Values::I64(vec![value as i64]))
    }
}

/// Takes its columns from its first row.
pub struct Table {
    path: PathBuf,
    file: Option<SerializedFileWriter<File>>,
    columns: Vec<Cell>,
    rows: usize,
    pub metadata: Option<KeyValue>,
}

impl Table {
    const GROUP_ROWS: usize = 4096;

    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), file: None, columns: Vec::new(), rows: 0, metadata: None }
    }

    pub fn push(&mut self, row: Vec<Cell>) -> Result<(), Finding> {
        if self.rows == 0 {
            self.columns = row;
        } else {
            for (column, cell) in self.columns.iter_mut().zip(row) {
                match (&mut column.values, cell.values) {
                    (Values::F32(all), Values::F32(more)) => all.extend(more),
                    (Values::F64(all), Values::F64(more)) => all.extend(more),
                    (Values::I64(all), Values::I64(more)) => all.extend(more),
                    (Values::Bool(all), Values::Bool(more)) => all.extend(more),
                    (Values::Text(all), Values::Text(more)) => all.extend(more),
                    _ => unreachable!("every row has the first row's types"),
                }
            }
        }
        self.rows += 1;
        if self.rows == Self::GROUP_ROWS { self.write_group().writing(&self.path) } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<(), Finding> {
        if self.rows > 0 {
            self.write_group().writing(&self.path)?;
        }
        self.file.map(SerializedFileWriter::close).transpose().map(drop).writing(&self.path)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(self.create()?),
        };
        let mut group = file.next_row_group()?;
        let rows = std::mem::take(&mut self.rows);
        for column in self.columns.drain(..) {
            let mut writer = group.next_column()?.ok_or(ParquetError::General("a row has too many cells".into()))?;
            let repeats = repetition_levels(&column.shape).repeat(rows);
            let depths = vec![column.shape.len() as i16; repeats.len()];
            let (depths, repeats) = (!column.shape.is_empty()).then_some((&depths[..], &repeats[..])).unzip();
            match (writer.untyped(), column.values) {
                (ColumnWriter::FloatColumnWriter(to), Values::F32(all)) => to.write_batch(&all, depths, repeats),
                (ColumnWriter::DoubleColumnWriter(to), Values::F64(all)) => to.write_batch(&all, depths, repeats),
                (ColumnWriter::Int64ColumnWriter(to), Values::I64(all)) => to.write_batch(&all, depths, repeats),
                (ColumnWriter::BoolColumnWriter(to), Values::Bool(all)) => to.write_batch(&all, depths, repeats),
                (ColumnWriter::ByteArrayColumnWriter(to), Values::Text(all)) => {
                    to.write_batch(&all.iter().map(|text| text.as_str().into()).collect::<Vec<_>>(), depths, repeats)
                }
                _ => unreachable!("the schema was made from these columns"),
            }?;
            writer.close()?;
        }
        group.close().map(drop)
    }

    fn create(&self) -> Result<SerializedFileWriter<File>, ParquetError> {
        let fields = self.columns.iter().map(|cell| field(&cell.name, cell.shape.len(), &cell.values));
        let schema = Type::group_type_builder("schema").with_fields(fields.collect::<Result<_, _>>()?).build()?;
        let properties = WriterProperties::builder().set_dictionary_enabled(false);
        let properties = properties.set_key_value_metadata(self.metadata.clone().map(|entry| vec![entry])).build();
        self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        SerializedFileWriter::new(File::create(&self.path)?, Arc::new(schema), Arc::new(properties))
    }
}

/// Lists nested `depth` deep, each in Parquet's standard three levels.
fn field(name: &str, depth: usize, values: &Values) -> Result<Arc<Type>, ParquetError> {
    if let Some(inner) = depth.checked_sub(1) {
        let items = Type::group_type_builder("list").with_repetition(Repetition::REPEATED);
        let items = items.with_fields(vec![field("element", inner, values)?]).build()?;
        let list = Type::group_type_builder(name).with_logical_type(Some(LogicalType::List));
        return list.with_repetition(Repetition::REQUIRED).with_fields(vec![Arc::new(items)]).build().map(Arc::new);
    }
    let (physical, logical) = match values {
        Values::F32(_) => (Physical::FLOAT, None),
        Values::F64(_) => (Physical::DOUBLE, None),
        Values::I64(_) => (Physical::INT64, None),
        Values::Bool(_) => (Physical::BOOLEAN, None),
        Values::Text(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    let single = Type::primitive_type_builder(name, physical).with_logical_type(logical);
    single.with_repetition(Repetition::REQUIRED).build().map(Arc::new)
}

/// For each value of one cell, the depth of the list that it adds an item to; 0 starts a row.
fn repetition_levels(shape: &[usize]) -> Vec<i16> {
    let level = |index: usize| (0..shape.len()).position(|depth| index.is_multiple_of(shape[depth..].iter().product()));
    (0..shape.iter().product()).map(|index| level(index).unwrap_or(shape.len()) as i16).collect()
}
