<html>
<% int price = 4; %>
<%@ include file="cart/total.jspf" %>
<p><%= total %></p>
</html>
