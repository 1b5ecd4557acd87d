// A cast between numbers keeps every value.
//
// `usize` and `isize`, and Go's `int` and `uint`, are taken to have 64 bits.
// message: {item} casts {source} to {target}, which cannot hold every value
// help: check the value, as `try_from` does, and handle one that does not fit
// key: item, source, target
// param crates = '.*' -- A regex for the crates that it covers.
// param unknown = false -- Whether a cast from a type that cfdb cannot infer is a finding. Without this, it is not checked.
MATCH (item:Item)-[:PERFORMS]->(op:Operation {kind: 'cast'})
WHERE op.crate =~ $crates AND NOT op.is_test AND op.type_normalized =~ '[iu](8|16|32|64|128|size)|f32|f64|u?int(8|16|32|64)?|float(32|64)|byte|rune'
WITH item, op, op.operand_types[1] AS source, op.type_normalized AS target,
  // From the narrowest to the widest, by the bits of the greatest whole number that each holds exactly.
  ['i8', 'u8', 'i16', 'u16', 'f32', 'i32', 'u32', 'f64', 'i64', 'u64', 'i128', 'u128'] AS widths
WITH item, op, source, target, widths, [name IN [source, target] |
  CASE name WHEN 'int' THEN 'i64' WHEN 'uint' THEN 'u64' WHEN 'byte' THEN 'u8' WHEN 'rune' THEN 'i32'
    ELSE replace(replace(replace(replace(name, 'size', '64'), 'uint', 'u'), 'int', 'i'), 'float', 'f') END] AS short
WITH item, op, source, target, left(short[1], 1) AS source_form, left(short[2], 1) AS target_form,
  list_position(widths, short[1]) AS source_width, list_position(widths, short[2]) AS target_width
WHERE source = '' AND $unknown OR source_width > 0 AND (source_width > target_width
  OR source_form = 'i' AND target_form = 'u' OR source_form = 'f' AND target_form <> 'f')
RETURN item.qname AS item, CASE WHEN source = '' THEN 'an unknown type' ELSE source END AS source, target,
  op.file AS file, op.line AS line, op.col AS col
ORDER BY file, line, col
