extends Node2D
## This is a turn-based game on a TileMapLayer. The zombies' AStarAgents queue in corridors,
## surround the hero in rooms and attack. The tile set's custom data says which tiles are solid, and
## that water costs more.

const STEPS: Dictionary[StringName, Vector2i] = {
	&"ui_left": Vector2i.LEFT,
	&"ui_right": Vector2i.RIGHT,
	&"ui_up": Vector2i.UP,
	&"ui_down": Vector2i.DOWN,
	&"ui_accept": Vector2i.ZERO,
}

var health: int = 20

@onready var _grid: NavGrid = $NavGrid
@onready var _hero: Node2D = $Hero
@onready var _zombies: Node2D = $Zombies
@onready var _health_label: Label = %Health


func _unhandled_input(event: InputEvent) -> void:
	for action: StringName in STEPS:
		if event.is_action_pressed(action, true) and health > 0:
			_take_hero_turn(STEPS[action])
			_take_zombie_turns()


func _take_hero_turn(step: Vector2i) -> void:
	var cell: Vector2i = _grid.world_to_cell_2d(_hero.position) + step
	var zombie: Node = _grid.get_occupant(cell)
	if zombie:
		zombie.free()
	elif not _grid.is_solid(cell):
		_hero.position = _grid.cell_to_world_2d(cell)


func _take_zombie_turns() -> void:
	for zombie: Node2D in _zombies.get_children():
		var agent: AStarAgent = zombie.get_node(^"AStarAgent")
		if agent.take_turn() == AStarAgent.ACTION_ATTACK:
			health -= 1
			create_tween().tween_property(_hero, ^"modulate", Color.WHITE, 0.3).from(Color.RED)
	_health_label.text = "Health %d" % health
	if health <= 0:
		get_tree().reload_current_scene.call_deferred()
