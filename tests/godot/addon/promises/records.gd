## Where the releases' records are kept, and how they are written and read.

const FOLDER = "tests/godot/addon/promises"


## The release that is being recorded, or "".
static func release() -> String:
	return OS.get_environment("SHAMBLE_RECORD")


## The folder in the checkout that holds one set of records for each release.
static func folder(test: TestCase, subject: String) -> String:
	return test.checkout_path(FOLDER).path_join(subject)


## Whether a release is being recorded, and nothing is at `path` yet. A record is never replaced.
static func is_due(path: String) -> bool:
	var exists := FileAccess.file_exists(path) or DirAccess.dir_exists_absolute(path)
	return release() != "" and not exists


static func write(path: String, record: Dictionary) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var bytes := var_to_bytes(record)
	var packed := bytes.compress(FileAccess.COMPRESSION_ZSTD)
	FileAccess.open(path, FileAccess.WRITE).store_var([bytes.size(), packed])


static func read(path: String) -> Dictionary:
	var stored: Array = FileAccess.open(path, FileAccess.READ).get_var()
	return bytes_to_var(stored[1].decompress(stored[0], FileAccess.COMPRESSION_ZSTD))


## A line for each recorded value that `current` lacks, or holds differently. Numbers and vectors
## may be off by `margin`. A later release may report more than was recorded.
static func differences(recorded: Dictionary, current: Dictionary, margin: float) -> Array:
	var lines := []
	for key in recorded:
		if key not in current or not _is_alike(recorded[key], current[key], margin):
			lines.append("%s was %s, and is %s" % [key, recorded[key], current.get(key)])
	return lines


## Everything that a script can read of a grid's cells, including the ring just outside it.
static func describe_cells(grid: NavGrid) -> Dictionary:
	var values := {"region": grid.region, "cell_size": grid.cell_size}
	var area := grid.region.grow(1)
	for y in range(area.position.y, area.end.y):
		for getter in ["is_solid", "get_cell_layers", "get_cost", "get_height"]:
			values["%s in row %d" % [getter, y]] = range(area.position.x, area.end.x).map(
				func(x): return grid.call(getter, Vector2i(x, y))
			)
	return values


static func _is_alike(one, other, margin: float) -> bool:
	if typeof(one) != typeof(other):
		return false
	if one == other:
		return true
	if typeof(one) >= TYPE_ARRAY and one.size() == other.size():
		return range(one.size()).all(
			func(index): return _is_alike(one[index], other[index], margin)
		)
	if one is Vector2 or one is Vector3:
		return one.distance_to(other) <= margin
	return one is float and absf(one - other) <= margin
