<html>
<% int items = 0; %>
</html>
