class_name QuickSave
extends Node
## Saves and loads its parent, the siege. A load restarts the level and then restores its state.

## A file of release 0.2.0 holds the saves of these nodes in place of the world's.
const PARTS: Dictionary[StringName, NodePath] = {
	&"grid": ^"NavGrid", &"horde": ^"Horde", &"garrison": ^"Garrison"
}
## These script properties are saved beside the crowd world. Each is written as NODE:PROPERTY.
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

static var file: SaveFile = SaveFile.new("user://siege.save")
static var _to_restore: Dictionary = {}

@onready var _siege: Siege = get_parent()
@onready var _world: CrowdWorld = ($"../NavGrid" as NavGrid).get_crowd_world()


func _ready() -> void:
	if _to_restore:
		var saved: Dictionary = _to_restore
		_to_restore = {}
		await _siege.ready
		_announce("Loaded" if _restore(saved) else "The game was loaded only in part")


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"quick_save"):
		var problem: String = save_game()
		_announce("Not saved: " + problem if problem else "Saved")
	elif event.is_action_pressed(&"quick_load"):
		var problem: String = load_game()
		if problem:
			_announce("Not loaded: " + problem)


## Saves the game. Returns an error message for the player, or "" on success.
func save_game() -> String:
	if _siege.state != Level.State.PLAYING:
		return "the game is over"
	# A charge is not saved, so the crowd must have the boss.
	_siege.boss_charge.hand_back()
	var saved: Dictionary = {&"world": _world.save_state()}
	if saved.world.is_empty():
		return "the world could not be saved"
	saved.barriers = _siege.defences.save_barriers()
	for path: NodePath in PROPERTIES:
		saved[path] = _value_of(path)
	return file.write(var_to_bytes(saved))


## Loads the game. Returns an error message for the player, or "" on success. The current game ends
## only if the saved one can replace it.
func load_game() -> String:
	if not file.exists():
		return "there is no saved game"
	var bytes: PackedByteArray = file.read()
	if bytes.is_empty():
		return "the saved game is damaged or cannot be read"
	var saved: Variant = bytes_to_var(bytes)
	if not (saved is Dictionary and _has_every_value(saved) and _load_world(saved)):
		return "the saved game does not fit this version"
	_to_restore = saved
	_siege.go_to(_siege.scene_file_path)
	return ""


func _has_every_value(saved: Dictionary) -> bool:
	for path: NodePath in PROPERTIES:
		if typeof(saved.get(path)) != typeof(_value_of(path)):
			return false
	return _siege.defences.can_load_barriers(saved.get(&"barriers"))


## Changes nothing if it fails, so it also serves to try a file before the level restarts.
func _load_world(saved: Dictionary) -> bool:
	if saved.get(&"world") is PackedByteArray:
		return _world.load_state(saved.world) == OK
	var before: PackedByteArray = _world.save_state()
	for key: StringName in PARTS:
		var state: Variant = saved.get(key)
		if state is not PackedByteArray or _siege.get_node(PARTS[key]).load_state(state) != OK:
			_world.load_state(before)
			return false
	return true


func _restore(saved: Dictionary) -> bool:
	for path: NodePath in PROPERTIES:
		_node_of(path).set(path.get_subname(0), saved[path])
	_siege.place_player(_siege.player.position)
	_siege.defences.load_barriers(saved.barriers)
	_siege.horde.set_night(_siege.is_night())
	_siege.horde.let_runners_climb(_siege.wave >= Siege.CLIMBING_WAVE)
	return _load_world(saved)


func _announce(text: String) -> void:
	_siege.announced.emit("", text)


func _value_of(path: NodePath) -> Variant:
	return _node_of(path).get(path.get_subname(0))


func _node_of(path: NodePath) -> Node:
	return _siege.get_node(NodePath(path.get_concatenated_names()))
