import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.DataInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** An echo server that has served some traffic, and that keeps some buffers and has lost others. */
public class NettyEcho {
    static final int MIB = 1 << 20;
    static final List<ByteBuf> UNRELEASED = new ArrayList<>();

    static class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.writeAndFlush(message);
        }
    }

    public static void main(String[] arguments) throws Exception {
        ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(2));
        server.channel(NioServerSocketChannel.class).childHandler(new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                channel.pipeline().addLast(new Echo());
            }
        });
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port = ((InetSocketAddress) server.bind(loopback, 0).sync().channel().localAddress()).getPort();
        byte[] message = new byte[16384];
        for (int i = 0; i < 20; i++) {
            try (Socket client = new Socket(loopback, port)) {
                client.getOutputStream().write(message);
                new DataInputStream(client.getInputStream()).readFully(message);
            }
        }
        for (int i = 0; i < 24; i++) UNRELEASED.add(PooledByteBufAllocator.DEFAULT.directBuffer(MIB).writeZero(MIB));
        UNRELEASED.add(UnpooledByteBufAllocator.DEFAULT.directBuffer(2 * MIB).writeZero(2 * MIB));
        for (int i = 0; i < 6; i++) PooledByteBufAllocator.DEFAULT.directBuffer(MIB).writeZero(MIB);
        PooledByteBufAllocator.DEFAULT.directBuffer(MIB).release();
        System.out.println("READY");
        System.in.read();
        System.out.println(PooledByteBufAllocator.DEFAULT.metric().usedDirectMemory());
    }
}
