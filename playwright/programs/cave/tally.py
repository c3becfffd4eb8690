moves = []
