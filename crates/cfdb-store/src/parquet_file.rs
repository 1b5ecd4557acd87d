//! Writes one table as Parquet, the only format from which the engine copies every string exactly.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::sync::Arc;

use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

pub(crate) enum Column<'a> {
    Int(Vec<i64>),
    Float(Vec<f64>),
    Bool(Vec<bool>),
    Str(Vec<&'a str>),
    List(Vec<&'a [String]>),
}

/// Returns the file's size. The engine matches columns by position, so they have no real names.
pub(crate) fn write(path: &Path, columns: &[Column<'_>]) -> Result<u64> {
    let names: Vec<String> = (0..columns.len()).map(|at| format!("c{at}")).collect();
    write_named(path, &names, columns)
}

pub(crate) fn write_named(path: &Path, names: &[impl AsRef<str>], columns: &[Column<'_>]) -> Result<u64> {
    let fields: String =
        columns.iter().zip(names).map(|(column, name)| column.field(name.as_ref())).collect();
    let schema = Arc::new(parse_message_type(&format!("message table {{ {fields} }}"))?);
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .build();
    let file = BufWriter::new(File::create(path)?);
    let mut writer = SerializedFileWriter::new(file, schema, Arc::new(properties))?;
    let mut group = writer.next_row_group()?;
    for column in columns {
        if let Some(mut out) = group.next_column()? {
            column.write(&mut out)?;
            out.close()?;
        }
    }
    group.close()?;
    let file = writer.into_inner()?.into_inner().map_err(|error| error.into_error())?;
    Ok(file.metadata()?.len())
}

impl Column<'_> {
    fn field(&self, name: &str) -> String {
        match self {
            Self::Int(_) => format!("required int64 {name};"),
            Self::Float(_) => format!("required double {name};"),
            Self::Bool(_) => format!("required boolean {name};"),
            Self::Str(_) => format!("required binary {name} (UTF8);"),
            Self::List(_) => format!(
                "optional group {name} (LIST) {{ repeated group list {{ optional binary element (UTF8); }} }}"
            ),
        }
    }

    fn write(&self, out: &mut SerializedColumnWriter<'_>) -> Result<usize> {
        match self {
            Self::Int(values) => out.typed::<Int64Type>().write_batch(values, None, None),
            Self::Float(values) => out.typed::<DoubleType>().write_batch(values, None, None),
            Self::Bool(values) => out.typed::<BoolType>().write_batch(values, None, None),
            Self::Str(values) => out.typed::<ByteArrayType>().write_batch(&byte_arrays(values), None, None),
            Self::List(lists) => {
                // Definition level 1 is an empty list, and 3 an element. Repetition level 0 starts a row.
                let (mut values, mut defined, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
                for list in lists {
                    values.extend(list.iter().map(String::as_str));
                    for at in 0..list.len().max(1) {
                        defined.push(if list.is_empty() { 1 } else { 3 });
                        repeated.push(i16::from(at > 0));
                    }
                }
                let values = byte_arrays(&values);
                out.typed::<ByteArrayType>().write_batch(&values, Some(&defined), Some(&repeated))
            }
        }
    }
}

/// Slices of one buffer, which spares an allocation for each string.
fn byte_arrays(texts: &[&str]) -> Vec<ByteArray> {
    let all = ByteArray::from(texts.concat().into_bytes());
    let mut end = 0;
    let slice = |text: &&str| {
        end += text.len();
        all.slice(end - text.len(), text.len())
    };
    texts.iter().map(slice).collect()
}
