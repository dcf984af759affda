class_name BestScores
## Keeps the best score of each level in a file.

static var file: SaveFile = SaveFile.new("user://scores.save")


static func read(level: String) -> int:
	var score: Variant = _read_all().get(level)
	return score if score is int else 0


static func offer(level: String, score: int) -> void:
	if score > read(level):
		file.write(var_to_bytes(_read_all().merged({level: score}, true)))


static func _read_all() -> Dictionary:
	var bytes: PackedByteArray = file.read()
	var scores: Variant = bytes_to_var(bytes) if bytes else null
	return scores if scores is Dictionary else {}
