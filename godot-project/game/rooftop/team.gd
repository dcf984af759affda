class_name Team
extends Node3D
## Keeps one survivor for each player, named after that player's peer id. Each machine moves its own
## player and tells the others.

signal changed(has_joined: bool)

const SURVIVOR: PackedScene = preload("survivor.tscn")
const TICKS_PER_REPORT: int = 2

@export var player: Player

## This stands for the player at this machine. It is null until the player has entered the game.
var own: Survivor


func _ready() -> void:
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)


func _physics_process(_delta: float) -> void:
	if own:
		own.follow(player.transform, player.health > 0.0)
		if (
			Connection.is_online(multiplayer)
			and Engine.get_physics_frames() % TICKS_PER_REPORT == 0
		):
			_report.rpc(player.position, player.rotation.y, player.health > 0.0)


func enter() -> void:
	if not own:
		own = _add(multiplayer.get_unique_id())
		own.hide()
		own.follow(player.transform, true)


func get_living() -> Array[Survivor]:
	var living: Array[Survivor] = []
	living.assign(get_tree().get_nodes_in_group(Survivor.LIVING))
	return living


func _add(peer: int) -> Survivor:
	var survivor: Survivor = SURVIVOR.instantiate()
	survivor.name = str(peer)
	add_child(survivor)
	return survivor


@rpc("any_peer", "unreliable_ordered")
func _report(place: Vector3, turn: float, is_alive: bool) -> void:
	var peer: int = multiplayer.get_remote_sender_id()
	if peer not in multiplayer.get_peers() or not (place.is_finite() and is_finite(turn)):
		return
	var survivor: Survivor = get_node_or_null(str(peer))
	if not survivor:
		survivor = _add(peer)
		changed.emit(true)
	survivor.follow(Transform3D(Basis(Vector3.UP, turn), place), is_alive)


func _on_peer_disconnected(peer: int) -> void:
	if has_node(str(peer)):
		get_node(str(peer)).queue_free()
		changed.emit(false)
