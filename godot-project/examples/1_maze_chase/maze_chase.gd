extends Node2D
## A zombie chases the hero through a maze. It needs no script, because its MazeNavigator has the
## hero as its target.

const FAR_STEPS: float = 50.0

## The gradient colours each cell by its distance, from 0 steps to FAR_STEPS.
@export var colors: Gradient

var _hero_cell: Vector2i

@onready var _grid: NavGrid = $NavGrid
@onready var _maze: MazeGenerator = $MazeGenerator
@onready var _steps: Node2D = $Steps
@onready var _hero: Node2D = $Hero
@onready var _zombie: Node2D = $Zombie
@onready var _walker: MazeNavigator = $Hero/MazeNavigator
@onready var _chaser: MazeNavigator = $Zombie/MazeNavigator


func _ready() -> void:
	_hero.position = _grid.cell_to_world_2d(_maze.get_entrance())
	_send_zombie_away()


func _physics_process(_delta: float) -> void:
	var cell: Vector2i = _grid.world_to_cell_2d(_hero.position)
	if cell != _hero_cell:
		_hero_cell = cell
		_steps.queue_redraw()
	var keys: Vector2 = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	for step: Vector2i in [Vector2i(keys.sign().x, 0), Vector2i(0, keys.sign().y)]:
		if step and not _grid.is_solid(cell + step):
			_walker.set_goal_cells([cell + step])


## The zombie's target_reached signal calls this.
func _send_zombie_away() -> void:
	var cell: Vector2i = _grid.get_random_cell(_grid.world_to_cell_2d(_hero.position), 12.0)
	_zombie.position = _grid.cell_to_world_2d(cell)


## The draw signal of Steps calls this.
func _draw_steps() -> void:
	var side: float = _grid.cell_size
	for cell: Vector2i in _chaser.get_cells_within(_hero_cell, INF):
		var steps: float = _chaser.get_distance(cell)
		var square: Rect2 = Rect2(cell * side, Vector2(side, side))
		var baseline: Vector2 = square.position + Vector2(0.0, side * 0.65)
		_steps.draw_rect(square, colors.sample(steps / FAR_STEPS))
		_steps.draw_string(
			ThemeDB.fallback_font, baseline, "%d" % steps, HORIZONTAL_ALIGNMENT_CENTER, side
		)
