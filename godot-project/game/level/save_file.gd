class_name SaveFile
extends RefCounted
## Stores bytes in a file with a checksum. A failed write leaves the earlier file as it was.

const CHECKSUM_SIZE: int = 4

var path: String
## A new file is written here, and replaces the old one once it has been checked.
var draft_path: String:
	get:
		return path + ".new"


func _init(file_path: String) -> void:
	path = file_path


func exists() -> bool:
	return FileAccess.file_exists(path) or FileAccess.file_exists(draft_path)


## Returns the bytes, or an empty array if the file is missing or damaged.
func read() -> PackedByteArray:
	return _read_from(draft_path if _has_only_a_draft() else path)


## Returns an error message for the player, or "" on success.
func write(bytes: PackedByteArray) -> String:
	if _has_only_a_draft() and DirAccess.rename_absolute(draft_path, path) != OK:
		return "the file cannot be replaced"
	var file: FileAccess = FileAccess.open(draft_path, FileAccess.WRITE)
	if file == null:
		return "the folder cannot be written to"
	file.store_32(hash(bytes))
	file.store_buffer(bytes)
	file.close()
	# Writes are buffered and closing reports no error, so only reading back detects a full disk.
	if _read_from(draft_path) != bytes:
		DirAccess.remove_absolute(draft_path)
		return "the disk may be full"
	if DirAccess.rename_absolute(draft_path, path) != OK:
		return "the file cannot be replaced"
	return ""


## On Windows a rename deletes the old file first. If it then fails, the draft is the only save.
func _has_only_a_draft() -> bool:
	return not FileAccess.file_exists(path) and not _read_from(draft_path).is_empty()


func _read_from(file_path: String) -> PackedByteArray:
	var stored: PackedByteArray = FileAccess.get_file_as_bytes(file_path)
	var bytes: PackedByteArray = stored.slice(CHECKSUM_SIZE)
	return bytes if bytes and stored.decode_u32(0) == hash(bytes) else PackedByteArray()
