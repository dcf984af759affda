extends TestCase


func test_leaked_object():
	assert_ne(Object.new(), null)
