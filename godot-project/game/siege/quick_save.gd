class_name QuickSave
extends Node
## Saves the siege that it is a child of. A load starts the level anew, and then restores it.

const PATH: String = "user://siege.save"
## What the scripts keep, by the path of its node. The grid and the crowds save themselves.
const PROPERTIES: Array[NodePath] = [
	^".:seconds",
	^".:wave",
	^".:score",
	^".:kills",
	^".:headshots",
	^"Camera:distance",
	^"Player:transform",
	^"Player:health",
	^"Player/Arsenal:grenades",
	^"Horde:boss",
	^"Horde:batches_left",
	^"Garrison:squads",
	^"Flags/Flag1:position",
	^"Flags/Flag2:position",
	^"Flags/Flag3:position",
	^"Defences:timber",
]

static var _to_restore: Dictionary = {}

@onready var _siege: Siege = get_parent()


func _ready() -> void:
	if _to_restore:
		await _siege.ready
		_restore(_to_restore)
		_to_restore = {}


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"quick_save") and _siege.state == Level.State.PLAYING:
		_siege.announced.emit("", "Saved" if _save() else "The game could not be saved")
	elif event.is_action_pressed(&"quick_load"):
		_to_restore = _read()
		if _to_restore:
			_siege.go_to(_siege.scene_file_path)
		else:
			_siege.announced.emit("", "There is no saved game that can be read")


func _save() -> bool:
	var saved: Dictionary = {
		grid = _siege.grid.save_state(),
		horde = _siege.horde.save_state(),
		garrison = _siege.garrison.save_state(),
		barriers = _siege.defences.save_barriers(),
	}
	for path: NodePath in PROPERTIES:
		saved[path] = _holder_of(path).get(path.get_subname(0))
	var bytes: PackedByteArray = var_to_bytes(saved)
	var file: FileAccess = FileAccess.open(PATH, FileAccess.WRITE)
	return file != null and file.store_32(hash(bytes)) and file.store_buffer(bytes)


## Empty unless the file is whole, so that a bad one does not end the game in hand.
func _read() -> Dictionary:
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(PATH)
	if bytes.size() < 4 or bytes.decode_u32(0) != hash(bytes.slice(4)):
		return {}
	return bytes_to_var(bytes.slice(4))


func _restore(saved: Dictionary) -> void:
	for path: NodePath in PROPERTIES:
		_holder_of(path).set(path.get_subname(0), saved[path])
	_siege.place_player(_siege.player.position)
	_siege.defences.load_barriers(saved.barriers)
	_siege.horde.set_night(_siege.is_night())
	_siege.grid.load_state(saved.grid)
	_siege.horde.load_state(saved.horde)
	_siege.garrison.load_state(saved.garrison)
	_siege.announced.emit("", "Loaded")


func _holder_of(path: NodePath) -> Node:
	return _siege.get_node(NodePath(path.get_concatenated_names()))
