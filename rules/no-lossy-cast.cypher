// A cast between numbers keeps every value.
//
// `usize` and `isize` are taken to have 64 bits.
// message: {item} casts {source} to {target}, which cannot hold every value
// help: use `try_from`, and handle the value that does not fit
// key: item, source, target
// param crates = '.*' -- A regex for the crates that it covers.
// param unknown = false -- Whether a cast from a type that cfdb cannot infer is a finding. Without this, it is not checked.
MATCH (item:Item)-[:PERFORMS]->(op:Operation {kind: 'cast'})
WHERE op.crate =~ $crates AND NOT op.is_test AND op.type_normalized =~ '[iu](8|16|32|64|128|size)|f32|f64'
WITH item, op, op.operand_types[1] AS source, op.type_normalized AS target,
  // From the narrowest to the widest, by the bits of the greatest whole number that each holds exactly.
  ['i8', 'u8', 'i16', 'u16', 'f32', 'i32', 'u32', 'f64', 'i64', 'u64', 'i128', 'u128'] AS widths
WITH item, op, source, target,
  list_position(widths, replace(source, 'size', '64')) AS source_width,
  list_position(widths, replace(target, 'size', '64')) AS target_width
WHERE source = '' AND $unknown OR source_width > 0 AND (source_width > target_width
  OR left(source, 1) = 'i' AND left(target, 1) = 'u' OR left(source, 1) = 'f' AND left(target, 1) <> 'f')
RETURN item.qname AS item, CASE WHEN source = '' THEN 'an unknown type' ELSE source END AS source, target,
  op.file AS file, op.line AS line, op.col AS col
ORDER BY file, line, col
