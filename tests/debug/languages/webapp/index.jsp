<html>
<% int price = 4; %>
<%@ include file="cart/total.jspf" %>
<p><%= total %></p>
<a href="//x"><%@ page import="java.util.*, java.sql.Date" %></a></html>
